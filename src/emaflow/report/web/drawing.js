// Small helpers for shapes and numbers.

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// Users' text only ever enters the page as `text`.
function add(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  element.textContent = text;
  return setAttributes(element, attributes);
}

function pathThrough(points, command = "L") {
  const [first, ...rest] = points.map(([x, y]) => `${x.toFixed(2)} ${y.toFixed(2)}`);
  return rest.length ? `M${first}${command}${rest.join(" ")}` : "";
}

// The least and greatest of values[first] to values[last], gaps aside; low > high if there are none.
function extent(values, first, last, stride = 1) {
  let [low, high] = [Infinity, -Infinity];
  for (let index = first; index <= last; index += stride) {
    if (values[index] < low) low = values[index];
    if (values[index] > high) high = values[index];
  }
  return [low, high];
}

// Round numbers from low to high, at least `gap` apart.
function ticksBetween(low, high, gap) {
  const power = 10 ** Math.floor(Math.log10(gap));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= gap);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => +((first + index) * step).toFixed(6));
}

function formatNumber(value, digits) {
  if (Number.isNaN(value)) return "–";
  if (!Number.isFinite(value)) return "off scale";
  return (digits === undefined ? String(value) : value.toFixed(digits)).replace("-", "−");
}
