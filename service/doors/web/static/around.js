// The top of the panel: where you are, your vitals, and the ways to go.
import { button, byId, fill, make } from "./dom.js";
import { makeOneStop } from "./focus.js";
import { game, send } from "./sending.js";

// Each keeps its button, whether or not it leads anywhere, so that none moves from under the pointer.
const PAD = ["northwest", "north", "northeast", "west", "look", "east", "southwest", "south", "southeast", "up", "down", "out"];
const SHORT = { northwest: "NW", northeast: "NE", southwest: "SW", southeast: "SE" };
const ways = byId("ways"), toggle = byId("toggle");

function wayButton(way) {
  const made = button(Object.hasOwn(SHORT, way) ? SHORT[way] : way, () => made.ariaDisabled !== "true" && send(way));
  return Object.assign(made, { ariaLabel: way, tabIndex: way === "look" ? 0 : -1 });
}

export function showAround() {
  const { title = "", vitals = {}, exits = [], point, land } = game.scene;
  byId("place").textContent = title;
  fill(byId("vitals"), ["health", "sanity"].filter((key) => key in vitals).map((key) =>
    make("label", {}, key, make("meter", { max: vitals[`max_${key}`], value: vitals[key] }), make("span", { className: "amount" }, vitals[key]))));
  const open = ["look", ...exits, ...(point ? PAD.slice(0, 9) : []), land?.[0] === "tiles" && "out"];
  PAD.forEach((way, index) => (ways.children[index].ariaDisabled = !open.includes(way)));
  const others = exits.filter((way) => !PAD.includes(way)), had = [...ways.children].slice(PAD.length);
  if (String(others) === String(had.map(({ ariaLabel }) => ariaLabel))) return;
  const look = ways.children[PAD.indexOf("look")];
  if (had.some(({ tabIndex }) => tabIndex === 0)) look.tabIndex = 0;
  if (had.includes(document.activeElement)) look.focus();
  had.forEach((each) => each.remove());
  ways.append(...others.map(wayButton));
}

fill(ways, PAD.map(wayButton));
makeOneStop(ways, 3);
toggle.onclick = () => {
  toggle.ariaExpanded = toggle.ariaExpanded !== "true";
  if (toggle.ariaExpanded === "true") byId("line").blur();
};
// A phone has no room for the panel and its keyboard at once.
byId("line").addEventListener("focus", () => matchMedia("(pointer: coarse)").matches && (toggle.ariaExpanded = false));
