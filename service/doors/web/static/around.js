// The panel beside the story: vitals, a small map, ways out, and what is in sight.
import { button, byId, fill, make } from "./dom.js";

const COMPASS = ["northwest", "north", "northeast", "west", null, "east", "southwest", "south", "southeast"];
const INKS = { "@": "you", "~": "water", "#": "built", "=": "built", ":": "built", H: "built", _: "faint", P: "you", ".": "faint", ",": "faint" };

export function showAround(scene, send) {
  byId("around").hidden = byId("toggle").hidden = false;
  byId("place").textContent = scene.title;
  fill(byId("vitals"), ["health", "sanity"].filter((key) => key in scene.vitals).map((key) =>
    make("label", {}, key, make("meter", { max: scene.vitals[`max_${key}`], value: scene.vitals[key] }), scene.vitals[key])));
  fill(byId("map"), scene.chart.length ? drawChart(scene.chart) : drawExits(scene.exits));

  const ways = scene.point ? COMPASS.filter(Boolean) : scene.exits;
  const way = (name) => Object.assign(button(name, () => send(name)), { disabled: !ways.includes(name) });
  refill("ways", ways, () => [
    COMPASS.map((name) => (name ? way(name) : button("look", () => send("look")))),
    ways.filter((name) => !COMPASS.includes(name)).map(way),
  ]);
  refill("things", scene.things, () => scene.things.map((thing) =>
    make("li", {}, linkTo(thing, thing.label, send), make("span", { className: "dim" }, thing.where))));
}

export const linkTo = (thing, words, send) =>
  button(words, () => send(`look #${thing.number}`, `look ${thing.label}`), "link");

/** Leaves alone what has not changed, and keeps the keyboard's place in what has. */
function refill(id, source, build) {
  const box = byId(id), key = JSON.stringify(source);
  if (box.dataset.key === key) return;
  const focused = box.contains(document.activeElement) && document.activeElement.textContent;
  box.dataset.key = key;
  fill(box, build());
  if (focused) {
    const buttons = [...box.querySelectorAll("button:enabled")];
    (buttons.find((each) => each.textContent === focused) ?? buttons[0])?.focus();
  }
}

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** The chart is what `map` prints: rows of signs, and then their key. */
function drawChart(lines) {
  const keyAt = lines.findLastIndex((line) => line.startsWith("@ you"));
  const rows = keyAt < 0 ? lines : lines.slice(0, keyAt);
  const letters = rows.flatMap((row, y) => [...row].flatMap((letter, x) =>
    letter === " " ? [] : shape("text", { x: x * 6 + 3, y: y * 12 + 9, class: INKS[letter] ?? "" }, letter)));
  const width = Math.max(...rows.map((row) => row.length)) * 6;
  const key = (lines[keyAt] ?? "").split("  ").map((entry) => make("span", {}, entry));
  return [shape("svg", { viewBox: `0 0 ${width} ${rows.length * 12}`, "font-size": 13 }, ...letters), make("p", { className: "dim" }, key)];
}

function drawExits(exits) {
  const room = (x, y) => shape("rect", { x: x - 18, y: y - 11, width: 36, height: 22, rx: 4 });
  const beyond = COMPASS.flatMap((way, index) => {
    const [x, y] = [(index % 3 - 1) * 64, (Math.floor(index / 3) - 1) * 40];
    return exits.includes(way) ? [shape("line", { x1: 0, y1: 0, x2: x, y2: y }), room(x, y)] : [];
  });
  return shape("svg", { viewBox: "-110 -56 220 112" }, ...beyond, room(0, 0), shape("text", { y: 5, class: "you" }, "@"));
}
