// The midsagittal view. Its unit is the millimetre, and the lips are on the left.

const TRAIL_S = Array.from({ length: 13 }, (_, step) => step * 0.008);
const AXIS_PX = { left: 38, bottom: 20 };
const NEAR_PX = 22;

class Mouth {
  constructor(svg, scene, layers) {
    Object.assign(this, { svg, scene, layers });
    const [[left, top], [right, bottom]] = scene.bounds;
    this.box = { x: left, y: top, width: right - left, height: bottom - top };
    svg.style.aspectRatio = clamp(this.box.width / this.box.height, 0.8, 2);
    svg.parentNode.hidden = !scene.sensors.length;
    const picture = add(svg, "svg", { ...this.box, viewBox: Object.values(this.box).join(" ") });
    this.axes = add(svg, "g", { class: "axes" });
    [this.head, this.palate, this.leaders] = [add(picture, "g"), add(picture, "path", { class: "palate" }), add(picture, "path", { class: "leaders" })];
    // All regions lie under all lines, and those under all dots. Among each, the first track is on top.
    const [regions, lines, dots] = [0, 1, 2].map(() => add(picture, "g"));
    this.drawings = layers.toReversed().map((layer) => this.addLayer(layer, regions, lines, dots));
    for (const { name, label: [x, y] } of scene.sensors) add(picture, "text", { class: "name", x, y }, name);
  }

  addLayer(layer, ...parents) {
    const [regions, lines, dots] = parents.map((parent) => add(parent, "g", { color: layer.colour }));
    return {
      layer,
      groups: [regions, lines, dots],
      curves: layer.outlines.filter(({ fill }) => !fill).map((outline) => [outline, add(lines, "path", { class: outline.name })]),
      sensors: layer.sensors.map((name) => ({
        name,
        region: add(regions, "ellipse", { class: "region" }),
        trail: add(lines, "path", { class: "trail" }),
        dot: add(dots, "circle", { class: "sensor" }),
      })),
    };
  }

  // Follow a change of size, or of the tracks that are shown.
  layOut() {
    const { x, y, width, height } = this.box;
    const room = this.svg.getBoundingClientRect();
    if (room.width <= AXIS_PX.left) return;
    const pixel = (this.pixel = Math.max(width / (room.width - AXIS_PX.left - 1), height / (room.height - AXIS_PX.bottom - 1)));
    const [left, bottom] = [AXIS_PX.left * pixel, AXIS_PX.bottom * pixel];
    this.svg.setAttribute("viewBox", `${x - left} ${y - pixel} ${width + left + pixel} ${height + bottom + pixel}`);
    this.svg.setAttribute("font-size", Math.min(13 * pixel, this.scene.labelSize));
    this.drawAxes(pixel);
    this.solid = this.layers.find((layer) => layer.visible);
    const { outlines, palate, palateEstimated } = this.solid ?? this.layers[0];
    this.head.replaceChildren();
    this.shapes = outlines
      .filter(({ fill }) => fill)
      .map((outline) => [outline, add(this.head, "path", { class: outline.name, fill: outline.fill, stroke: outline.edge ?? "none" })]);
    this.palate.setAttribute("d", pathThrough(palate));
    this.palate.classList.toggle("dashed", palateEstimated);
    for (const { layer, groups, sensors } of this.drawings) {
      for (const group of groups) group.style.display = layer.visible ? "" : "none";
      const isOnTop = layer === this.solid && this.layers.filter(({ visible }) => visible).length > 1;
      for (const { dot } of sensors) dot.setAttribute("r", Math.min(pixel, 0.3) * (isOnTop ? 3.8 : 5.2));
    }
  }

  drawAxes(pixel) {
    const { x: left, y: top, height } = this.box;
    const bottom = top + height;
    this.axes.replaceChildren();
    this.axes.setAttribute("font-size", 11 * pixel);
    add(this.axes, "rect", this.box);
    for (const [x, text] of this.scene.ticks[0]) {
      add(this.axes, "path", { d: `M${x} ${bottom}v${4 * pixel}` });
      add(this.axes, "text", { x, y: bottom + 12 * pixel, "text-anchor": "middle" }, text);
    }
    for (const [y, text] of [...this.scene.ticks[1], [bottom + 12 * pixel, "mm"]]) {
      if (y < bottom) add(this.axes, "path", { d: `M${left} ${y}h${-4 * pixel}` });
      add(this.axes, "text", { x: left - 6 * pixel, y, "text-anchor": "end" }, text);
    }
  }

  draw(time) {
    if (!this.shapes) return;
    const solid = this.solid ?? this.layers[0];
    for (const [outline, path] of this.shapes) this.drawOutline(solid, outline, path, time);
    const leaders = this.scene.sensors.map(({ name, label }) => [this.solid?.pointAt(name, time), label]);
    this.leaders.setAttribute("d", leaders.map((ends) => (ends[0] ? pathThrough(ends) : "")).join(""));
    for (const { layer, curves, sensors } of this.drawings.filter(({ layer }) => layer.visible)) {
      for (const [outline, path] of curves) this.drawOutline(layer, outline, path, time);
      for (const sensor of sensors) this.drawSensor(layer, sensor, time);
    }
  }

  drawOutline(layer, outline, path, time) {
    path.setAttribute("d", pathThrough(layer.shapeAt(outline, time), "C"));
    path.classList.toggle("unmeasured", !outline.sensors.every((name) => layer.pointAt(name, time)));
  }

  drawSensor(layer, { name, region, trail, dot }, time) {
    const [point, low, high] = ["", "_low", "_high"].map((end) => layer.pointAt(name, time, end));
    const history = TRAIL_S.map((ago) => layer.pointAt(name, time - ago));
    trail.setAttribute("d", history.every(Boolean) ? pathThrough(history) : "");
    dot.style.display = point ? "" : "none";
    region.style.display = point && low && high ? "" : "none";
    if (point) dot.setAttribute("transform", `translate(${point})`);
    if (low && high) {
      const [[cx, rx], [cy, ry]] = [0, 1].map((axis) => [(high[axis] + low[axis]) / 2, Math.abs(high[axis] - low[axis]) / 2]);
      setAttributes(region, { cx, cy, rx, ry });
    }
  }

  // The sensor whose dot or name is at a place on the screen, if any.
  sensorAt({ clientX, clientY }, time) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    const shown = this.layers.filter(({ visible }) => visible);
    const distances = this.scene.sensors.map(({ name, label }) => {
      const points = [label, ...shown.map((layer) => layer.pointAt(name, time))].filter(Boolean);
      return Math.min(...points.map((point) => Math.hypot(point[0] - x, point[1] - y)));
    });
    const least = Math.min(...distances);
    return least < NEAR_PX * this.pixel ? this.scene.sensors[distances.indexOf(least)] : null;
  }
}
