// Menus. The server says which commands suit a thing, so the page knows no verbs of its own.
import { transmit } from "./connection.js";
import { button, byId, dim, fill, make } from "./dom.js";
import { moveWithArrows } from "./focus.js";
import { game, send, walkAndThen } from "./sending.js";
import { warn } from "./story.js";
import { draft } from "./typing.js";

const GAP = "…";
const menu = byId("menu");
let anchor, awaited;

/** Each entry has a `label`, what to `run`, and perhaps a `group`. */
export function openMenu(event, title, entries) {
  const { left, bottom } = event.target.getBoundingClientRect();
  anchor = event.detail ? [event.clientX, event.clientY + 8] : [left, bottom];
  awaited = null;
  byId("menu-title").textContent = title;
  menu.showModal();
  list(entries, "…");
}

export function closeMenu() {
  menu.close();
  fill(byId("menu-title"));
  fill(byId("menu-entries"));
}

/** With no thing, it offers the commands that need none. */
export function offerVerbs(event, thing) {
  if (!game.isPlaying || !transmit({ type: "menu", number: thing?.number })) return warn("You are not connected.");
  openMenu(event, thing?.label ?? "Things to do", []);
  awaited = thing ?? { number: null };
}

export function fillMenu({ number, entries }) {
  if (!menu.open || awaited?.number !== number) return;
  const shown = (line) => [line, line.replace(`#${number}`, () => awaited.label)];
  list(entries.map(({ label, line, group, first }) => ({ label, group, run() {
    if (!line.includes(GAP)) return first ? walkAndThen(shown(first), shown(line)) : send(...shown(line));
    if (first) send(...shown(first));
    return draft(line, GAP);
  } })), "You cannot see that from here.");
}

function list(entries, ifNone) {
  const item = ({ label, run }) => button(label, () => {
    menu.close();
    run();
  });
  const groups = [...Map.groupBy(entries, ({ group }) => group ?? "")].sort(([a], [b]) => Boolean(a) - Boolean(b));
  fill(byId("menu-entries"), groups.length ? groups.map(([group, members]) => (group
    ? make("details", { name: "group", ontoggle: place }, make("summary", {}, group), members.map(item))
    : members.map(item))) : dim(ifNone));
  place();
  menu.querySelector("button:not(details *), summary")?.focus();
}

function place() {
  const within = (wanted, size, room) => `${Math.max(8, Math.min(wanted, room - size - 8))}px`;
  Object.assign(menu.style, { left: within(anchor[0], menu.offsetWidth, innerWidth), top: within(anchor[1], menu.offsetHeight, innerHeight) });
}

menu.onclick = ({ target, clientX: x, clientY: y }) => {
  const { left, right, top, bottom } = menu.getBoundingClientRect();
  if (target === menu && (x < left || x > right || y < top || y > bottom)) menu.close();
};
moveWithArrows(menu);
byId("do").onclick = (event) => offerVerbs(event);
