// Playback and controls. The sound is the clock where there is one.

const TAP_PX = 8;

class Viewer {
  constructor(root) {
    this.root = root;
    this.scene = JSON.parse(this.part("script").textContent);
    this.layers = this.scene.layers.map((layer) => new Layer(layer, this.scene.start));
    const wav = this.scene.wav && decodeBytes(this.scene.wav);
    this.audio = wav && root.appendChild(new Audio(URL.createObjectURL(new Blob([wav], { type: "audio/wav" }))));
    this.mouth = new Mouth(this.part(".mouth"), this.scene, this.layers);
    this.timeline = new Timeline(this.part(".timeline"), this.scene, this.layers, wav);
    this.readout = new Readout(this.part(".readout table"), this.part(".tip"), this.scene, this.layers);
    this.time = this.scene.start;
    this.playing = false;
    Object.assign(this.part(".seek"), { min: this.scene.start, max: this.scene.end });
    this.listenToControls();
    this.listenToPointer();
    this.redraw();
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  on(selector, event, action, options) {
    this.part(selector)?.addEventListener(event, action, options);
  }

  listenToControls() {
    this.on(".play", "click", () => this.toggle());
    this.on(".previous", "click", () => this.skipPhone(-1));
    this.on(".next", "click", () => this.skipPhone(1));
    this.on(".seek", "input", ({ target }) => this.seek(target.valueAsNumber));
    this.on(".speed", "change", () => this.changeSpeed(0));
    this.on(".traces", "change", () => this.redraw());
    this.on(".legend", "change", () => this.redraw());
    this.on(".zoom-in", "click", () => this.zoom(0.5));
    this.on(".zoom-out", "click", () => this.zoom(2));
    // A control keeps Space for itself only if it was reached by the keyboard.
    const release = () => this.pointed && this.root.focus({ preventScroll: true });
    this.root.addEventListener("pointerdown", () => (this.pointed = true));
    this.root.addEventListener("click", ({ target }) => target.closest("select") || release());
    this.root.addEventListener("change", release);
    document.addEventListener("keydown", (event) => this.press(event));
    addEventListener("pageshow", () => this.redraw());
    addEventListener("pagehide", () => this.pause());
    const sizes = new ResizeObserver(() => requestAnimationFrame(() => this.redraw()));
    for (const selector of [".controls", ".mouth"]) sizes.observe(this.part(selector));
  }

  // A mouse scrubs. A finger seeks only by a tap or a sideways drag, as any other may be a scroll.
  listenToPointer() {
    this.on(".timeline", "pointerdown", (event) => {
      if (event.button) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      const isFinger = event.pointerType !== "mouse";
      this.drag = { x: event.clientX, y: event.clientY, from: this.timeline.from, isFinger };
      if (!isFinger) this.seek(this.timeline.locate(event).time);
    });
    this.on(".timeline", "pointermove", (event) => (this.drag ? this.dragTo(event) : this.pointAtLane(event)));
    this.on(".timeline", "pointerup", (event) => {
      if (this.drag?.isFinger && !this.drag.way) {
        this.seek(this.timeline.locate(event).time);
        this.pointAtLane(event);
      }
      this.drag = null;
    });
    this.on(".timeline", "pointercancel", () => (this.drag = null));
    this.on(".timeline", "wheel", (event) => this.wheel(event), { passive: false });
    for (const event of ["pointermove", "pointerup"]) this.on(".mouth", event, (pointer) => this.pointAtSensor(pointer));
    for (const selector of [".mouth", ".timeline"]) {
      this.on(selector, "pointerleave", ({ pointerType }) => pointerType === "mouse" && this.unpoint());
    }
    document.addEventListener("pointerdown", () => this.unpoint());
  }

  dragTo(event) {
    const { drag, timeline } = this;
    const [across, down] = [event.clientX - drag.x, event.clientY - drag.y];
    if (Math.hypot(across, down) > TAP_PX) drag.way ??= Math.abs(across) > Math.abs(down) ? "across" : "down";
    if (drag.isFinger && drag.way !== "across") return;
    if (drag.isFinger && timeline.isZoomed) this.panTo(drag.from - (across / timeline.width) * timeline.span);
    else this.seek(timeline.locate(event).time);
  }

  wheel(event) {
    const across = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (!this.timeline.isZoomed || Math.abs(across) < Math.abs(event.deltaY)) return;
    event.preventDefault();
    this.panTo(this.timeline.timeAt(across));
  }

  panTo(from) {
    this.timeline.scrollTo(from);
    this.unpoint();
    this.show();
  }

  pointAtLane(event) {
    const { time, lane } = this.timeline.locate(event);
    this.unpoint();
    this.timeline.mark(".cursor", time);
    if (lane) this.readout.tellOfLane(event, lane, time);
  }

  pointAtSensor(event) {
    const sensor = !this.playing && this.mouth.sensorAt(event, this.time);
    this.unpoint();
    if (sensor) this.readout.tellOfSensor(event, sensor, this.time);
  }

  unpoint() {
    this.readout.hideTip();
    this.part(".cursor").hidden = true;
  }

  // Whether it fills half the window, or is itself half in sight.
  get inSight() {
    const { top, bottom, height } = this.root.getBoundingClientRect();
    return Math.min(bottom, innerHeight) - Math.max(top, 0) > Math.min(height, innerHeight) / 2;
  }

  press(event) {
    if (event.key === "Tab") this.pointed = false;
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
    const isOurs = this.root.contains(event.target) || (event.target === document.body && this.inSight);
    const controlsOwn = event.key === " " && event.target.matches("button, select, summary, [type=checkbox]");
    const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (!action || !isOurs || controlsOwn || shortcut) return;
    event.preventDefault();
    action();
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
    this.timeline.reveal(this.time);
    this.unpoint();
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
      if (!this.drag) this.timeline.reveal(this.time);
      this.show();
      if (this.time < this.scene.end) this.tick(now);
      else if (this.part(".loop").checked) this.play();
      else this.pause();
    });
  }

  redraw() {
    this.root.querySelectorAll(".legend input").forEach((box, index) => (this.layers[index].visible = box.checked));
    this.timeline.group = this.part(".traces").value;
    this.timeline.draw();
    this.mouth.layOut();
    this.readout.layOut();
    this.part(".estimate").hidden = !this.mouth.solid?.palateEstimated;
    this.part(".intervals").hidden = !this.part(".band");
    this.show();
  }

  show() {
    this.mouth.draw(this.time);
    this.readout.draw(this.time);
    this.timeline.mark(".playhead", this.time);
    this.part(".seek").value = this.time;
    this.part(".clock").textContent = `${this.time.toFixed(2)} / ${this.scene.end.toFixed(2)} s`;
    for (const [selector, spans] of [[".phone", this.scene.phones], [".word", this.scene.words]]) {
      this.part(selector).textContent = spans.find(([, start, end]) => start <= this.time && this.time < end)?.[0] ?? "";
    }
  }
}
