// Numbers: the table of the sensors' positions, and the tip beside the pointer.

const CLEARANCE_PX = { sensor: 64, lane: 36 };

class Readout {
  constructor(table, tip, scene, layers) {
    Object.assign(this, { table, tip, scene, layers });
  }

  get shown() {
    return this.layers.filter(({ visible }) => visible);
  }

  layOut() {
    this.table.replaceChildren();
    const heading = this.table.createTHead().insertRow();
    add(heading, "th", {}, "x, y in mm");
    for (const layer of this.shown) this.addName(add(heading, "th", { scope: "col" }), layer);
    const body = this.table.createTBody();
    this.cells = this.scene.sensors.flatMap(({ name, meaning }) => {
      const row = body.insertRow();
      add(add(row, "th", { scope: "row" }, `${name} `), "span", {}, meaning);
      return this.shown.map((layer) => ({ cell: row.insertCell(), layer, name }));
    });
  }

  addName(parent, layer) {
    add(parent, "i", { class: "swatch" }).style.color = layer.colour;
    parent.append(layer.name);
  }

  draw(time) {
    for (const { cell, layer, name } of this.cells) {
      cell.textContent = layer.positionAt(name, time).map((value) => formatNumber(value, 1)).join(", ");
    }
  }

  // A channel's value, with half the width of its interval if it has one.
  describe(layer, channel, time, digits) {
    const half = (layer.valueAt(`${channel}_high`, time) - layer.valueAt(`${channel}_low`, time)) / 2;
    return formatNumber(layer.valueAt(channel, time), digits) + (half >= 0 ? ` ± ${formatNumber(half, digits)}` : "");
  }

  tellOfSensor(pointer, { name, meaning }, time) {
    this.tell(pointer, CLEARANCE_PX.sensor, `${name} ${meaning}`, time, (layer) => {
      const [x, y] = ["x", "y"].map((axis) => this.describe(layer, `${name}_${axis}`, time, 1));
      return `x ${x}, y ${y} mm`;
    });
  }

  tellOfLane(pointer, { channel, unit }, time) {
    this.tell(pointer, CLEARANCE_PX.lane, channel, time, (layer) => `${this.describe(layer, channel, time, unit === "mm" ? 1 : 0)} ${unit}`);
  }

  tell({ clientX, clientY }, clearance, subject, time, valueOf) {
    this.tip.replaceChildren();
    add(this.tip, "b", {}, `${subject.trim()} at ${time.toFixed(3)} s`);
    for (const layer of this.shown) {
      this.addName(add(this.tip, "span"), layer);
      add(this.tip, "span", {}, valueOf(layer));
    }
    this.tip.hidden = false;
    const frame = this.tip.offsetParent.getBoundingClientRect();
    const left = clamp(clientX - frame.left - this.tip.offsetWidth / 2, 0, frame.width - this.tip.offsetWidth - 4);
    const above = clientY - this.tip.offsetHeight - clearance;
    Object.assign(this.tip.style, { left: `${left}px`, top: `${(above > 0 ? above : clientY + clearance) - frame.top}px` });
  }

  hideTip() {
    this.tip.hidden = true;
  }
}
