// A track as the page holds it. Gaps are NaN.

function decodeBytes(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes.buffer;
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

class Layer {
  constructor(data, start) {
    Object.assign(this, data);
    this.times = Float64Array.from(new Float32Array(decodeBytes(data.elapsed)), (time) => time + start);
    this.columns = data.columns.map((column) => new Float32Array(decodeBytes(column)));
  }

  // The last frame at or before a time, or the first frame.
  frameAt(time) {
    let [low, high] = [0, this.times.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.times[middle] <= time) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  // Each sensor's [forwards, upwards] position in mm; NaN well outside the track.
  pointsAt(time) {
    const frame = this.frameAt(time);
    const next = Math.min(frame + 1, this.times.length - 1);
    const share = clamp((time - this.times[frame]) / (this.times[next] - this.times[frame] || 1), 0, 1);
    const outside = time < this.times[0] - 0.05 || time > this.times.at(-1) + 0.05;
    const value = (values) => (outside ? NaN : values[frame] + share * (values[next] - values[frame]));
    return this.sensors.map(({ columns }) =>
      columns.map((column, axis) => this.facing[axis] * value(this.columns[column])),
    );
  }
}
