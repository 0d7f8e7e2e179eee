// Groups of buttons that are one stop for Tab, and within which the arrow keys move.
import { fill } from "./dom.js";

const controlsIn = (box) => [...box.querySelectorAll("button, summary")].filter((each) => each.checkVisibility());

export function moveWithArrows(box, columns = 1) {
  box.addEventListener("keydown", (event) => {
    const controls = controlsIn(box), at = controls.indexOf(document.activeElement);
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    const to = { Home: 0, End: -1 }[event.key] ?? (step && (at + step) % controls.length);
    if (to === undefined) return;
    event.preventDefault();
    controls.at(to)?.focus();
  });
}

export function makeOneStop(box, columns) {
  moveWithArrows(box, columns);
  box.addEventListener("focusin", ({ target }) => setStop(box, target));
}

function setStop(box, stop) {
  for (const control of box.querySelectorAll("button")) control.tabIndex = control === stop ? 0 : -1;
}

const sources = new WeakMap();

/** Leaves alone what has not changed, and keeps the keyboard's place in what has. `usual` selects the first stop. */
export function refill(box, source, build, usual = "button") {
  const key = JSON.stringify(source);
  if (sources.get(box) === key) return;
  sources.set(box, key);
  const focused = box.contains(document.activeElement) && document.activeElement;
  fill(box, build());
  const same = focused && controlsIn(box).find((each) => each.textContent === focused.textContent);
  const stop = same || box.querySelector(usual);
  setStop(box, stop);
  if (focused) stop?.focus();
}
