// Playback and controls. The sound is the clock where there is one.

class Viewer {
  constructor(root) {
    this.root = root;
    this.scene = JSON.parse(this.part("script").textContent);
    this.layers = this.scene.layers.map((layer) => new Layer(layer, this.scene.start));
    const wav = this.scene.wav && decodeBytes(this.scene.wav);
    this.audio = wav && root.appendChild(new Audio(URL.createObjectURL(new Blob([wav], { type: "audio/wav" }))));
    this.mouth = new Mouth(this.part(".mouth"), this.scene, this.layers);
    this.timeline = new Timeline(this.part(".timeline"), this.scene, this.layers, wav);
    this.time = this.scene.start;
    this.playing = false;
    Object.assign(this.part(".seek"), { min: this.scene.start, max: this.scene.end });
    if (!this.timeline.lanes.some(({ name }) => name.endsWith("_y"))) this.part(".traces").value = "";
    this.listen();
    this.redraw();
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  listen() {
    const on = (selector, event, action) => this.part(selector).addEventListener(event, action);
    on(".play", "click", () => this.toggle());
    on(".seek", "input", ({ target }) => this.seek(target.valueAsNumber));
    on(".speed", "change", () => this.changeSpeed(0));
    on(".traces", "change", () => this.redraw());
    on(".legend", "change", () => this.redraw());
    on(".zoom-in", "click", () => this.zoom(0.5));
    on(".zoom-out", "click", () => this.zoom(2));
    on("canvas", "pointerdown", (event) => {
      event.target.setPointerCapture(event.pointerId);
      this.scrub(event);
    });
    on("canvas", "pointermove", (event) => event.target.hasPointerCapture(event.pointerId) && this.scrub(event));
    this.root.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => requestAnimationFrame(() => this.redraw())).observe(this.part(".controls"));
  }

  press(event) {
    const step = event.shiftKey ? 0.1 : 0.01;
    const action = {
      " ": () => this.toggle(),
      ArrowLeft: () => this.seek(this.time - step),
      ArrowRight: () => this.seek(this.time + step),
      Home: () => this.seek(this.scene.start),
      End: () => this.seek(this.scene.end),
      ",": () => this.skipPhone(-1),
      ".": () => this.skipPhone(1),
      "[": () => this.changeSpeed(1),
      "]": () => this.changeSpeed(-1),
      "-": () => this.zoom(2),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
    }[event.key];
    const controlsOwn = event.key === " " && event.target.matches("button, select, [type=checkbox]");
    const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (!action || controlsOwn || shortcut) return;
    event.preventDefault();
    action();
  }

  scrub({ offsetX }) {
    this.seek(this.timeline.timeAt(clamp(offsetX, GUTTER, this.timeline.width)));
  }

  skipPhone(direction) {
    const middles = this.scene.phones.map(([, start, end]) => (start + end) / 2);
    const ahead = middles.filter((middle) => direction * (middle - this.time) > 1e-4);
    if (ahead.length) this.seek(ahead.at(direction > 0 ? 0 : -1));
  }

  changeSpeed(slower) {
    const menu = this.part(".speed");
    menu.selectedIndex = clamp(menu.selectedIndex + slower, 0, menu.length - 1);
    if (this.audio) this.audio.playbackRate = Number(menu.value);
  }

  zoom(factor) {
    this.timeline.zoom(factor, this.time);
    this.show();
  }

  seek(time) {
    this.time = clamp(time, this.scene.start, this.scene.end);
    if (this.audio) this.audio.currentTime = this.time;
    this.show();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  play() {
    this.seek(this.time < this.scene.end ? this.time : this.scene.start);
    this.playing = true;
    this.part(".play").textContent = "Pause";
    this.changeSpeed(0);
    this.audio?.play().catch(() => {}); // without sound, the wall clock takes over
    this.tick(performance.now());
  }

  pause() {
    this.playing = false;
    this.part(".play").textContent = "Play";
    this.audio?.pause();
    cancelAnimationFrame(this.request);
  }

  tick(before) {
    this.request = requestAnimationFrame((now) => {
      const sounding = this.audio && !this.audio.paused && !this.audio.error;
      const elapsed = (Math.max(now - before, 0) / 1000) * this.part(".speed").value;
      const time = sounding ? this.audio.currentTime : this.time + elapsed;
      this.time = this.audio?.ended ? this.scene.end : Math.min(time, this.scene.end);
      this.show();
      if (this.time < this.scene.end) this.tick(now);
      else if (this.part(".loop").checked) this.play();
      else this.pause();
    });
  }

  redraw() {
    this.root.querySelectorAll(".legend input").forEach((box, index) => (this.layers[index].visible = box.checked));
    this.timeline.suffix = this.part(".traces").value;
    this.timeline.draw();
    this.show();
  }

  show() {
    this.mouth.draw(this.time);
    this.timeline.follow(this.time);
    this.part(".seek").value = this.time;
    this.part(".clock").textContent = `${this.time.toFixed(2)} / ${this.scene.end.toFixed(2)} s`;
    const phone = this.scene.phones.find(([, start, end]) => start <= this.time && this.time < end);
    this.part(".phone").textContent = phone?.[0] ?? "";
  }
}
