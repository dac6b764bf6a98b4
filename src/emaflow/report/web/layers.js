// A track as the page holds it. Gaps are NaN, and a value beyond any head is infinite.

const MOST_STEPS = 2 ** 15 - 1;

function decodeBytes(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes.buffer;
}

function unpack({ middle, step, counts }) {
  return new Float32Array(new Int16Array(decodeBytes(counts))).map((count) => {
    if (count < -MOST_STEPS) return NaN;
    return Math.abs(count) === MOST_STEPS ? count * Infinity : middle + count * step;
  });
}

class Layer {
  constructor(data, start) {
    Object.assign(this, data);
    this.times = new Float64Array(new Float32Array(decodeBytes(data.elapsed))).map((time) => time + start);
    this.columns = new Map(data.columns.map(([channel, packed]) => [channel, unpack(packed)]));
    this.movement = data.movement.map((pair) => pair.map(unpack));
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

  interpolate(values, time) {
    const frame = this.frameAt(time);
    const next = Math.min(frame + 1, this.times.length - 1);
    const share = clamp((time - this.times[frame]) / (this.times[next] - this.times[frame] || 1), 0, 1);
    return share ? (1 - share) * values[frame] + share * values[next] : values[frame];
  }

  // NaN well outside the track, or if it lacks the channel.
  valueAt(channel, time) {
    const inside = time >= this.times[0] - 0.05 && time <= this.times.at(-1) + 0.05;
    return inside && this.columns.has(channel) ? this.interpolate(this.columns.get(channel), time) : NaN;
  }

  // A sensor's [x, y] in the track's own coordinates; with `end`, those of an end of its interval.
  positionAt(sensor, time, end = "") {
    return ["x", "y"].map((axis) => this.valueAt(`${sensor}_${axis}${end}`, time));
  }

  // The same in the picture, or null if there is none.
  pointAt(sensor, time, end) {
    const point = this.positionAt(sensor, time, end).map((value, axis) => value * this.signs[axis]);
    return point.every(Number.isFinite) ? point : null;
  }

  // The control points of an outline.
  shapeAt({ rest, weights }, time) {
    const moved = this.movement.map((pair) => pair.map((values) => this.interpolate(values, time)));
    return rest.map((point, index) =>
      point.map((start, axis) => weights[index].reduce((sum, weight, part) => sum + weight * moved[part][axis], start)),
    );
  }
}
