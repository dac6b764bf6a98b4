// The midsagittal view. Its unit is the millimetre, and the lips are on the left.

const GREY = "#8a8a8a";
const TRAIL_S = Array.from({ length: 13 }, (_, step) => step * 0.008);

function addShape(parent, tag, attributes) {
  const shape = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return shape;
}

function pathThrough(points) {
  if (!points.length || !points.flat().every(Number.isFinite)) return "";
  return "M" + points.map(([forwards, upwards]) => `${-forwards.toFixed(2)} ${-upwards.toFixed(2)}`).join("L");
}

class Mouth {
  constructor(svg, scene, layers) {
    const [[back, bottom], [front, top]] = scene.bounds;
    this.size = Math.max(top - bottom, (front - back) / 2) / 62;
    svg.setAttribute("viewBox", `${-front} ${-top} ${front - back} ${top - bottom}`);
    svg.setAttribute("font-size", 2.3 * this.size);
    if (!layers.some((layer) => layer.sensors.length)) svg.style.display = "none";
    const line = { fill: "none", stroke: GREY };
    addShape(svg, "path", { ...line, class: "palate", d: pathThrough(scene.palate), "stroke-width": 3 });
    const [left, level] = [back + 11, bottom + this.size];
    addShape(svg, "path", { ...line, d: pathThrough([[left, level], [left - 10, level]]) });
    addShape(svg, "text", { x: 5 - left, y: -level - this.size, "text-anchor": "middle" }).textContent = "10 mm";
    this.drawings = layers.map((layer) => this.addLayer(svg, layer));
  }

  addLayer(svg, layer) {
    const group = addShape(svg, "g", { class: "layer", fill: "none", stroke: layer.colour });
    const outlines = layer.outlines.map(({ fill }) =>
      addShape(group, "path", fill ? { fill, stroke: "none" } : { class: "tongue", "stroke-width": 3 }),
    );
    const trails = layer.sensors.map(() => addShape(group, "path", { "stroke-width": 2, opacity: 0.35 }));
    const markers = layer.sensors.map(({ name }) => {
      const marker = addShape(group, "g", { class: "sensor", stroke: "none" });
      const dot = { r: 0.95 * this.size, fill: layer.colour, stroke: "#fff", "stroke-width": 0.2 * this.size };
      addShape(marker, "circle", dot);
      addShape(marker, "text", { x: this.size, y: 3.4 * this.size }).textContent = name;
      return marker;
    });
    return { layer, group, outlines, trails, markers };
  }

  draw(time) {
    const solid = this.drawings.find(({ layer }) => layer.visible);
    for (const drawing of this.drawings) {
      drawing.group.style.display = drawing.layer.visible ? "" : "none";
      if (drawing.layer.visible) this.drawLayer(drawing, time, drawing === solid);
    }
  }

  drawLayer({ layer, outlines, trails, markers }, time, solid) {
    const history = TRAIL_S.map((ago) => layer.pointsAt(time - ago));
    const points = history[0];
    layer.outlines.forEach(({ sensors, weights, offsets, fill }, index) => {
      const curve = weights.map((row, step) =>
        offsets[step].map((offset, axis) =>
          row.reduce((sum, weight, at) => sum + weight * points[sensors[at]][axis], offset),
        ),
      );
      outlines[index].setAttribute("d", fill && !solid ? "" : pathThrough(curve));
    });
    points.forEach(([forwards, upwards], sensor) => {
      const seen = Number.isFinite(forwards + upwards);
      trails[sensor].setAttribute("d", pathThrough(history.map((past) => past[sensor])));
      markers[sensor].style.display = seen ? "" : "none";
      markers[sensor].lastChild.style.display = solid ? "" : "none";
      if (seen) markers[sensor].setAttribute("transform", `translate(${-forwards} ${-upwards})`);
    });
  }
}
