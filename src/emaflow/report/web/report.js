// One example is shown at a time, starting with the median.

const examples = [...document.querySelectorAll(".example")];
const tabs = [...document.querySelectorAll(".tabs button")];
const viewers = examples.map((example) => new Viewer(example.querySelector(".viewer")));

function showExample(chosen) {
  examples.forEach((example, index) => {
    viewers[index].pause();
    example.hidden = index !== chosen;
    tabs[index].setAttribute("aria-pressed", index === chosen);
  });
}

tabs.forEach((tab, index) =>
  tab.addEventListener("click", () => {
    showExample(index);
    viewers[index].root.focus({ preventScroll: true });
  }),
);
showExample(1);

// A table or chart that is wider than the screen says so.
const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth + 1;
  }
});
document.querySelectorAll(".blocks .scroll").forEach((box) => widths.observe(box));

// Paper cannot be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("#corpus details:not([open])")];
  folded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
