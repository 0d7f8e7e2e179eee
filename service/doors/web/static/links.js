// Ways to go to a thing, a place or an event.
import { get } from "./api.js";
import { button } from "./dom.js";
import { NO_FILTERS } from "./filters.js";
import { goTo } from "./map.js";
import { moment, pointOf, step } from "./view.js";

export async function reveal(name) {
  const found = await get("find", { name, at: moment() });
  goTo(found);
  return found;
}

export function visit(event, more = {}) {
  const point = pointOf(event.place);
  step({ at: event.position, isPlaying: false, ...more });
  if (point) goTo({ zone: point.zone, point: [point.x, point.y] });
  else if (event.place) reveal(event.place.split("#")[0]);
}

/** With `inTrail`, the trail drops its filters and shows the event among its neighbours. */
export async function visitPosition(position, inTrail) {
  const [event] = (await get("audit", { since: position - 1, until: position })).events;
  visit(event, inTrail ? { ...NO_FILTERS, everyone: event.command ? null : "on", by: null, tab: "trail" } : {});
}

export const thingLink = (name) => button(name, () => step({ thing: name, tab: "thing" }), "link");
export const eventLink = (position) => button(`#${position}`, () => visitPosition(position, true), "link");
export const actorLink = (name) => button(name, () => step({ ...NO_FILTERS, actor: name, by: null, tab: "trail" }), "link");
