// The sound, words, phones and lanes. A long recording is shown a window at a time.

const GUTTER = 40;
const HEIGHTS = { wave: 36, spectrogram: 112, labels: 24, caption: 17, lane: 74, axis: 20 };
const WAV_HEADER_BYTES = 44;
const READABLE_PX_PER_S = 130;

class Timeline {
  constructor(root, scene, layers, wav) {
    Object.assign(this, { root, scene, layers, from: scene.start, length: scene.end - scene.start, rows: [] });
    this.svg = root.querySelector("svg");
    if (!wav) return;
    this.samples = new Int16Array(wav, WAV_HEADER_BYTES);
    this.peak = Math.max(...extent(this.samples, 0, this.samples.length - 1).map(Math.abs), 1);
    this.spectrogram = new Spectrogram(root.querySelector("canvas"), this.samples);
  }

  get isZoomed() {
    return this.span < this.length;
  }

  // Both count pixels from the gutter's right edge.
  xOf(time) {
    return ((time - this.from) / this.span) * this.width;
  }

  timeAt(x) {
    return this.from + (x / this.width) * this.span;
  }

  // The time at a place on the screen, and the lane if there is one.
  locate({ clientX, clientY }) {
    const { left, top } = this.svg.getBoundingClientRect();
    const lane = this.rows.findLast((row) => row.top <= clientY - top)?.lane;
    return { time: this.timeAt(clamp(clientX - left - GUTTER, 0, this.width)), lane };
  }

  zoom(factor, time) {
    this.span = clamp(this.span * factor, Math.min(0.2, this.length), this.length);
    this.scrollTo(time - this.span / 2);
  }

  scrollTo(from) {
    this.from = clamp(from, this.scene.start, this.scene.end - this.span);
    this.draw();
  }

  holds(time) {
    return time >= this.from - 1e-6 && time <= this.from + this.span + 1e-6;
  }

  reveal(time) {
    if (this.span && !this.holds(time)) this.scrollTo(time - this.span * (time < this.from ? 0.5 : 0.1));
  }

  mark(selector, time) {
    const line = this.root.querySelector(selector);
    line.hidden = !this.holds(time);
    line.style.left = `${GUTTER + this.xOf(time) - 0.75}px`;
  }

  draw() {
    this.width = this.root.clientWidth - GUTTER;
    if (this.width <= 0) return;
    const readable = this.width / READABLE_PX_PER_S;
    this.span ??= this.length <= readable ? this.length : 0.55 * readable;
    this.svg.replaceChildren();
    this.rows = [];
    this.height = 0;
    const boundaries = add(this.svg, "path", { class: "boundaries" });
    if (this.samples) this.drawSound();
    if (this.scene.words.length) this.drawLabels("words", this.scene.words);
    if (this.scene.phones.length) this.drawLabels("phones", this.scene.phones);
    const top = this.height;
    for (const lane of this.scene.lanes) if (!this.group || lane.group === this.group) this.drawLane(lane);
    const edges = this.inSight(this.scene.phones).filter(({ left }) => left > 0);
    boundaries.setAttribute("d", edges.map(({ left }) => `M${GUTTER + left} ${top}V${this.height}`).join(""));
    this.drawAxis();
    this.svg.setAttribute("height", this.height);
  }

  // A row, whose origin is at the gutter's right edge, and its plot, which clips what is drawn in it.
  addRow(name, height, lane) {
    const row = add(this.svg, "g", { class: name, transform: `translate(${GUTTER} ${this.height})` });
    add(row, "path", { class: "rule", d: `M0 0.5H${this.width}` });
    this.rows.push({ top: this.height, lane });
    this.height += height;
    return [row, add(row, "svg", { width: this.width, height })];
  }

  addTick(row, y, text) {
    add(row, "path", { class: "mark", d: `M-3 ${y}H0` });
    add(row, "text", { class: "tick", x: -5, y }, text);
  }

  drawSound() {
    const middle = HEIGHTS.wave / 2;
    const bars = Array.from({ length: this.width }, (_, x) => {
      const [first, last] = [x, x + 1].map((edge) => Math.floor(this.timeAt(edge) * AUDIO_RATE_HZ));
      const ends = extent(this.samples, first, last, Math.ceil((last - first + 1) / 2000));
      const [low, high] = ends.map((end) => (Number.isFinite(end) ? middle - (end / this.peak) * (middle - 2) : middle));
      return `M${x + 0.5} ${(low + 0.4).toFixed(1)}V${(high - 0.4).toFixed(1)}`;
    });
    add(this.addRow("wave", HEIGHTS.wave)[1], "path", { d: bars.join("") });
    const box = { left: GUTTER, top: this.height, width: this.width, height: HEIGHTS.spectrogram };
    for (const [side, pixels] of Object.entries(box)) this.spectrogram.canvas.style[side] = `${pixels}px`;
    this.spectrogram.draw(this.from, this.span, Math.round(this.width * Math.min(devicePixelRatio, 2)));
    const [row] = this.addRow("spectrogram", HEIGHTS.spectrogram);
    for (const kHz of [2, 4, 6]) this.addTick(row, HEIGHTS.spectrogram * (1 - (1000 * kHz) / TOP_HZ), `${kHz} kHz`);
  }

  inSight(spans) {
    return spans
      .map(([label, start, end]) => ({ label, left: Math.max(this.xOf(start), 0), right: Math.min(this.xOf(end), this.width) }))
      .filter(({ left, right }) => right - left >= 3);
  }

  drawLabels(name, spans) {
    const [row, plot] = this.addRow(name, HEIGHTS.labels);
    const y = HEIGHTS.labels / 2 + 1;
    add(row, "text", { class: "tick", x: -3, y }, name.slice(0, -1));
    for (const { label, left, right } of this.inSight(spans)) {
      add(plot, "rect", { x: left + 0.75, y: 3, width: right - left - 1.5, height: HEIGHTS.labels - 5, rx: 3 });
      const size = Math.min(13, (right - left) / (0.62 * label.length));
      if (size >= 8) add(plot, "text", { x: (left + right) / 2, y, "font-size": size }, label);
    }
  }

  drawLane(lane) {
    const { channel, meaning, unit, low, high } = lane;
    const [row, plot] = this.addRow("lane", HEIGHTS.lane, lane);
    const room = HEIGHTS.lane - HEIGHTS.caption - 2;
    const yOf = (value) => HEIGHTS.caption + room * clamp((high - value) / (high - low), 0, 1);
    const ticks = [3.5, 6].map((parts) => ticksBetween(low, high, (high - low) / parts));
    for (const tick of ticks.find(({ length }) => length > 1) ?? []) this.addTick(row, yOf(tick), formatNumber(tick));
    const shown = this.layers.filter((layer) => layer.visible && layer.columns.has(channel)).reverse();
    for (const layer of shown.filter(({ columns }) => columns.has(`${channel}_low`) && columns.has(`${channel}_high`))) {
      const runs = this.runs(layer, `${channel}_low`, `${channel}_high`).map((run) =>
        pathThrough([...run.map(([x, least]) => [x, yOf(least)]), ...run.map(([x, , most]) => [x, yOf(most)]).reverse()]),
      );
      add(plot, "path", { class: "band", color: layer.colour, d: runs.join("") });
    }
    for (const layer of shown) {
      const runs = this.runs(layer, channel, channel);
      const d = runs.map((run) => pathThrough(run.flatMap(([x, ...ends]) => [...new Set(ends)].map((end) => [x, yOf(end)]))));
      add(plot, "path", { class: "trace", color: layer.colour, d: d.join("") });
      const wild = runs.flat().filter(([, least, most]) => least < low || most > high);
      const arrows = wild.map(([x, , most]) => (most > high ? `M${x} ${yOf(high) - 3}l3 5h-6z` : `M${x} ${yOf(low) + 2}l3 -5h-6z`));
      if (wild.length) add(plot, "path", { class: "off-scale", fill: layer.colour, d: arrows.join("") });
    }
    const caption = add(plot, "text", { class: "caption", x: 3, y: 10 });
    add(caption, "tspan", {}, channel);
    add(caption, "tspan", { dx: 6 }, meaning ? `${meaning} (${unit})` : `(${unit})`);
  }

  // The stretches between gaps, as [x, least of one channel, greatest of another], about one to a pixel.
  runs(layer, lower, upper) {
    const first = layer.frameAt(this.from);
    const last = Math.min(layer.frameAt(this.from + this.span) + 1, layer.times.length - 1);
    const step = Math.max(Math.floor((last - first) / this.width), 1);
    const runs = [[]];
    for (let frame = first; frame <= last; frame += step) {
      const [least, most] = [lower, upper].map((channel, end) => extent(layer.columns.get(channel), frame, frame + step - 1)[end]);
      if (least <= most) runs.at(-1).push([this.xOf(layer.times[frame]), least, most]);
      else if (runs.at(-1).length) runs.push([]);
    }
    return runs;
  }

  drawAxis() {
    const [row] = this.addRow("times", HEIGHTS.axis);
    for (const tick of ticksBetween(this.from, this.timeAt(this.width - 18), (this.span * 56) / this.width)) {
      add(row, "path", { class: "mark", d: `M${this.xOf(tick)} 0v4` });
      add(row, "text", { x: this.xOf(tick), y: 13 }, `${formatNumber(tick)} s`);
    }
  }
}
