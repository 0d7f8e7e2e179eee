// What the console is showing. All of it is in the URL, so any view can be shared.
export const FILTERS = ["actor", "verb", "entity", "since", "until", "near", "everyone", "refused"];
const NUMBERS = ["at", "x", "y", "scale"];
const KEYS = ["zone", ...NUMBERS, "thing", "follow", "tab", ...FILTERS];

/** With no `at`, it follows the present. `scale` is in pixels to the metre. */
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

export function change(values) {
  const changed = Object.keys(values).filter((key) => view[key] !== values[key]);
  Object.assign(view, values);
  saving ??= setTimeout(() => {
    saving = null;
    history.replaceState(null, "", urlOf(view));
  }, 350);
  for (const [keys, listener] of listeners) if (keys.some((key) => changed.includes(key))) listener();
}

/** Besides the keys of the URL, there is `seen`: the position of the latest event that is known. */
export function watch(keys, listener) {
  listeners.push([keys, listener]);
}

export const moment = () => view.at ?? view.seen;

export function pointOf(place) {
  const [, zone, x, y] = /^(.*)#(\d+),(\d+)/.exec(place ?? "") ?? [];
  return zone ? { zone, x: +x, y: +y } : null;
}

Object.assign(view, fromUrl());
addEventListener("hashchange", () => change(fromUrl()));
