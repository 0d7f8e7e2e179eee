// The trail's filters, as the API takes them. The list, the counts, the map's layer and an undo all ask by these.
import { get } from "./api.js";
import { withZone } from "./times.js";
import { FILTERS, view } from "./view.js";

export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, null]));
export const filtersKey = () => JSON.stringify(FILTERS.map((name) => view[name]));

/** `mal, ned` is either, and `not alice` leaves her out. */
function split(typed) {
  const parts = (typed ?? "").split(",").map((part) => part.trim()).filter(Boolean), isNot = (part) => /^not /i.test(part);
  return [parts.filter((part) => !isNot(part)), parts.filter(isNot).map((part) => part.slice(4).trim())];
}

export function wanted() {
  const [actor, not_actor] = split(view.actor), [verb, not_verb] = split(view.verb);
  const near = /^\d+, ?\d+$/.test(view.near ?? "") && view.zone ? `${view.zone}#${view.near}` : view.near;
  return {
    actor, not_actor, verb, not_verb, near, text: view.text, entity: view.entity?.split(",").map((name) => name.trim()).filter(Boolean),
    since: withZone(view.since), until: withZone(view.until, true),
    speech: Boolean(view.speech), people: !view.everyone && actor.length === 0,
  };
}

export function picksSomething() {
  const { actor, verb, entity, near, text, since, until, speech } = wanted();
  return [actor, verb, entity, near, text, since, until, speech].flat().some(Boolean);
}

/** Since and Until as positions, which mean the same on any day and in any time zone. */
export async function pinnedSpan() {
  if (!view.since && !view.until) return {};
  const { since, until } = wanted(), span = await get("audit", { since, until, limit: 1 });
  return { since: view.since && String(span.since), until: view.until && String(span.until) };
}
