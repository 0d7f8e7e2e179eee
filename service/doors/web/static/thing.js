// One thing: its state, why it is so, and the hands that it has passed through.
import { about, coalesced } from "./api.js";
import { button, byId, dim, fill, make } from "./dom.js";
import { eventItem, markMoment } from "./events.js";
import { NO_FILTERS } from "./filters.js";
import { glyphOf, swatch } from "./glyphs.js";
import { thingLink, visit } from "./links.js";
import { goTo } from "./map.js";
import { shownTime } from "./times.js";
import { moment, step, view, watch } from "./view.js";

const MOST_HOLDERS = 50;
let shownKey, shownAt;

export const loadThing = coalesced(async () => {
  const name = view.thing, at = moment();
  if (view.tab !== "thing" || !view.seen) return;
  if (!name) {
    shownKey = null;
    return fill(byId("thing"), dim("Click a thing on the map, or find one by name."));
  }
  const unlessAbsent = (error) => (error.status === 404 ? null : Promise.reject(error));
  const parts = await Promise.all(["state", "why", "custody"].map((route) => about(route, name, { at }).catch(unlessAbsent)));
  const key = JSON.stringify([name, parts]);
  if (key !== shownKey) fill(byId("thing"), thingPage(name, ...parts));
  [shownKey, shownAt] = [key, at];
  markMoment();
}, 100);

function handover(each) {
  const { name, holder, position, time, actor, verb, within } = each;
  return make("li", {}, !within && [thingLink(name), " → "], holder ? thingLink(holder) : "(gone)",
    make("div", { className: "facts" }, button(`#${position}`, () => visit(each), "link"), make("span", {}, shownTime(time)), make("span", {}, `${actor}: ${verb}`)),
    within?.length > 0 && make("ol", {}, within.slice(-MOST_HOLDERS).map(handover)));
}

function thingPage(name, thing, why, custody) {
  const holders = custody?.holders ?? [];
  const history = [
    make("h3", {}, "Why"), make("ol", { className: "events" }, why?.events.map(eventItem)),
    why?.truncated && dim("The chain of causes goes on further back."),
    button("All its events", () => step({ ...NO_FILTERS, entity: name, everyone: "on", by: null, tab: "trail" }), "link"),
    holders.length > 1 || holders[0]?.within.length > 0 ? [
      make("h3", {}, "Custody"), (custody.truncated || holders.length > MOST_HOLDERS) && dim("It has had earlier holders too."),
      make("ol", { id: "custody" }, holders.slice(-MOST_HOLDERS).map(handover)),
    ] : null,
  ];
  if (!thing) return [make("h2", {}, name), dim("It does not exist at this moment."), history];
  const values = Object.entries(thing.state).sort(([a], [b]) => thing.own.includes(b) - thing.own.includes(a));
  return [
    make("h2", {}, swatch(glyphOf(thing.kind, thing.state)), name),
    make("p", { id: "kind" }, make("strong", {}, thing.kind.replaceAll("_", " ")),
      thing.position && [" at ", button(thing.position, () => goTo(thing), "link")]),
    history,
    thing.contents.length > 0 && [make("h3", {}, "Holds"), make("p", {}, thing.contents.map((held, index) => [index > 0 && ", ", thingLink(held)]))],
    thing.timers.length > 0 && [make("h3", {}, "To come"), thing.timers.map((timer) => make("p", {}, `${timer.name}, at tick ${timer.due.toLocaleString()}`))],
    make("h3", {}, "State"),
    make("dl", {}, values.map(([key, value]) =>
      [make("dt", {}, key), make("dd", { className: thing.own.includes(key) ? "own" : "" }, JSON.stringify(value, null, 1))])),
  ];
}

watch(["tab", "thing", "at", "undos"], loadThing);
watch(["seen"], () => shownAt === moment() || loadThing());
