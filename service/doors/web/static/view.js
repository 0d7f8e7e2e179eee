// What the console is showing. All of it is in the URL, so any view can be shared.
export const FILTERS = ["text", "actor", "verb", "entity", "since", "until", "near", "everyone", "speech", "refused"];
const NUMBERS = ["at", "tick", "x", "y", "scale"];
const KEYS = ["zone", ...NUMBERS, "thing", "follow", "tab", "by", "layer", ...FILTERS];

/** With no `at`, it follows the present. `tick` may be later than that event's. `scale` is in pixels to the metre. */
export const view = {};
const listeners = [];
let saving;

function fromUrl() {
  const given = new URLSearchParams(location.hash.slice(1));
  const number = (text) => (text && Number.isFinite(+text) ? +text : null);
  return Object.fromEntries(KEYS.map((key) => [key, NUMBERS.includes(key) ? number(given.get(key)) : given.get(key)]));
}

export function urlOf(shown) {
  const pairs = KEYS.filter((key) => shown[key] || shown[key] === 0)
    .map((key) => [key, NUMBERS.includes(key) ? +shown[key].toFixed(key === "scale" ? 4 : 1) : shown[key]]);
  return new URL(`#${new URLSearchParams(pairs)}`, location.href).href;
}

function save() {
  clearTimeout(saving);
  saving = null;
  history.replaceState(null, "", urlOf(view));
}

export function change(given) {
  const values = "at" in given ? { tick: null, ...given } : given;
  const changed = Object.keys(values).filter((key) => view[key] !== values[key]);
  Object.assign(view, values);
  saving ??= setTimeout(save, 350);
  for (const [keys, listener] of listeners) if (keys.some((key) => changed.includes(key))) listener();
}

/** A change that the browser's Back button undoes. With no values, it only gives Back something to do. */
export function step(values = {}) {
  const keys = Object.keys(values);
  if (keys.length && keys.every((key) => view[key] === values[key])) return;
  save();
  history.pushState(null, "", location.href);
  change(values);
}

/** Besides the keys of the URL, there are `seen` (the latest event that is known), `undos` (the last made here), `isPlaying`, `person` and `world`. */
export function watch(keys, listener) {
  listeners.push([keys, listener]);
}

/** A link may be to an event that a replica does not have yet. */
export const moment = () => Math.max(1, Math.min(Math.round(view.at ?? view.seen), view.seen));

/** The moment as a WHEN, for what turns with the ticks though no event does. */
export const when = () => (!view.at || view.at > view.seen ? null : view.tick === null ? moment() : `tick:${view.tick}`);

export function pointOf(place) {
  const [, zone, x, y] = /^(.*)#(\d+),(\d+)/.exec(place ?? "") ?? [];
  return zone ? { zone, x: +x, y: +y } : null;
}

Object.assign(view, fromUrl());
addEventListener("popstate", () => change({ ...fromUrl(), isPlaying: false }));
