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
