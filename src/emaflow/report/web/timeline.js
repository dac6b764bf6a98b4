// The waveform, phones and channel traces. A long recording is shown a window at a time.

const GUTTER = 84;
const HEIGHTS = { wave: 46, phones: 24, lane: 42, axis: 20 };
const WAV_HEADER_BYTES = 44;
const AUDIO_RATE_HZ = 16000;
const FIRST_WINDOW_S = 8;

// The least and greatest finite values; low > high if there are none.
function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

class Timeline {
  constructor(root, scene, layers, wav) {
    Object.assign(this, { root, scene, layers });
    this.canvas = root.querySelector("canvas");
    this.pen = this.canvas.getContext("2d");
    this.samples = wav && new Int16Array(wav, WAV_HEADER_BYTES);
    this.peak = wav && Math.max(...extent(this.samples).map(Math.abs), 1);
    this.from = scene.start;
    this.span = Math.min(scene.end - scene.start, FIRST_WINDOW_S);
    this.suffix = "";
    this.lanes = [...new Set(layers.flatMap((layer) => layer.channels))].map((name) => {
      const columns = layers.map((layer) => layer.columns[layer.channels.indexOf(name)]);
      const ends = columns.filter(Boolean).flatMap(extent).filter(Number.isFinite);
      return { name, columns, range: extent(ends) };
    });
  }

  xOf(time) {
    return GUTTER + ((time - this.from) / this.span) * (this.width - GUTTER);
  }

  timeAt(x) {
    return this.from + ((x - GUTTER) / (this.width - GUTTER)) * this.span;
  }

  zoom(factor, time) {
    const length = this.scene.end - this.scene.start;
    this.span = clamp(this.span * factor, Math.min(0.2, length), length);
    this.scrollTo(time - this.span / 2);
  }

  scrollTo(from) {
    this.from = clamp(from, this.scene.start, this.scene.end - this.span);
    this.draw();
  }

  follow(time) {
    if (time < this.from - 1e-6 || time > this.from + this.span + 1e-6) this.scrollTo(time - this.span / 10);
    this.root.querySelector(".playhead").style.left = `${this.xOf(time) - 1}px`;
  }

  draw() {
    this.width = this.root.clientWidth;
    if (this.width <= GUTTER) return;
    const lanes = this.lanes.filter(({ name }) => name.endsWith(this.suffix));
    const rows = lanes.map((lane) => [HEIGHTS.lane, (top) => this.drawLane(lane, top)]);
    if (this.scene.phones.length) rows.unshift([HEIGHTS.phones, (top) => this.drawPhones(top)]);
    if (this.samples) rows.unshift([HEIGHTS.wave, (top) => this.drawWave(top)]);
    rows.push([HEIGHTS.axis, (top) => this.drawAxis(top)]);
    this.height = rows.reduce((sum, [height]) => sum + height, 0);
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    this.canvas.style.height = `${this.height}px`;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.pen, { font: "12px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
    let top = 0;
    for (const [height, drawRow] of rows) {
      this.fill("#dcdfe3", 0, top, this.width, 1);
      drawRow(top);
      top += height;
    }
  }

  fill(colour, ...box) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(...box);
  }

  write(text, x, y, colour = "#1c1c1c", align = "left") {
    Object.assign(this.pen, { fillStyle: colour, textAlign: align });
    this.pen.fillText(text, x, y, GUTTER - 6);
  }

  drawWave(top) {
    this.write("sound", 0, top + HEIGHTS.wave / 2);
    const scale = (HEIGHTS.wave / 2 - 2) / this.peak;
    for (let x = GUTTER; x < this.width; x++) {
      const [first, last] = [x, x + 1].map((edge) => Math.floor(this.timeAt(edge) * AUDIO_RATE_HZ));
      const [low, high] = extent(this.samples.subarray(first, last + 1));
      this.fill("#6b7280", x, top + HEIGHTS.wave / 2 - high * scale, 1, Math.max((high - low) * scale, 1));
    }
  }

  drawPhones(top) {
    const middle = top + HEIGHTS.phones / 2 + 1;
    this.write("phones", 0, middle);
    for (const [phone, start, end] of this.scene.phones) {
      const [left, right] = [Math.max(this.xOf(start), GUTTER), Math.min(this.xOf(end), this.width)];
      if (right - left < 2) continue;
      this.fill("#e8eaed", left, top, 1, this.height - HEIGHTS.axis - top);
      if (this.pen.measureText(phone).width <= right - left) this.write(phone, (left + right) / 2, middle, undefined, "center");
    }
  }

  drawLane({ name, columns, range: [low, high] }, top) {
    this.write(name, 0, top + 14);
    this.write(low > high ? "no data" : `${Math.floor(low)} to ${Math.ceil(high)} mm`, 0, top + 29, "#5f6368");
    const [floor, span] = [Math.floor(low), Math.max(Math.ceil(high) - Math.floor(low), 1)];
    const yOf = (value) => top + HEIGHTS.lane - 2 - ((value - floor) / span) * (HEIGHTS.lane - 4);
    this.layers.forEach((layer, index) => {
      if (layer.visible && columns[index]) this.drawTrace(layer, columns[index], yOf);
    });
  }

  drawTrace(layer, values, yOf) {
    const [first, last] = [layer.frameAt(this.from), layer.frameAt(this.from + this.span)];
    const step = Math.max(Math.floor((last - first) / this.width), 1);
    this.pen.beginPath();
    let joined = false;
    for (let frame = first; frame <= last; frame += step) {
      const ends = extent(values.subarray(frame, frame + step)).filter(Number.isFinite);
      const x = Math.max(this.xOf(layer.times[frame]), GUTTER);
      if (ends.length && !joined) this.pen.moveTo(x, yOf(ends[0]));
      for (const value of ends) this.pen.lineTo(x, yOf(value));
      joined = ends.length > 0;
    }
    Object.assign(this.pen, { strokeStyle: layer.colour, lineWidth: 1.4 });
    this.pen.stroke();
  }

  drawAxis(top) {
    const least = (this.span * 70) / (this.width - GUTTER);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    for (let tick = Math.ceil(this.from / step); this.xOf(tick * step) < this.width - 18; tick++) {
      this.fill(GREY, this.xOf(tick * step), top, 1, 4);
      this.write(`${+(tick * step).toFixed(3)} s`, this.xOf(tick * step), top + 13, "#5f6368", "center");
    }
  }
}
