// The panels beside the map: the audit trail, one thing's state and reasons, the gazette, and undo.
import { about, call, coalesced, get } from "./api.js";
import { button, byId, fill, make } from "./dom.js";
import { glyphOf, swatch } from "./glyphs.js";
import { goTo } from "./map.js";
import { FILTERS, change, moment, pointOf, view, watch } from "./view.js";

const PAGE = 40;
const form = byId("filters");
let mayUndo = false, world = "", trail = { events: [], next: null }, thingKey;

export function startPanels(person, worldName) {
  [mayUndo, world] = [person.roles.includes("admin") && !person.read_only, worldName];
  byId("undo-all").hidden = !mayUndo;
  showFilters();
  showTab();
}

export async function reveal(name, at = moment()) {
  goTo(await about("state", name, { at }));
}

const sentence = (error) => make("p", { className: "alarm" }, error.message);
const thingLink = (name) => button(name, () => change({ thing: name, tab: "thing" }), "link");

function visit(event) {
  const point = pointOf(event.place);
  change({ at: event.position });
  if (point) goTo({ zone: point.zone, point: [point.x, point.y] });
  else if (event.place) reveal(event.place.split("#")[0]);
}

function eventItem(event) {
  const deed = [make("strong", {}, event.actor), " ", event.command ?? make("em", {}, event.verb)];
  const count = event.changes.length + event.changes_omitted;
  const item = make("li", {},
    button(deed, () => visit(event), "deed"),
    event.outcome !== "done" && make("span", { className: "alarm" }, ` ${event.outcome}`),
    make("div", { className: "facts" },
      make("span", { title: event.time }, `#${event.position}`), make("span", {}, event.date),
      event.cause && make("span", {}, `because of #${event.cause}`),
      mayUndo && event.can_be_undone && button("undo", () => offerUndo({ events: [event.position] }), "link")),
    (count > 0 || event.traceback) && make("details", {},
      make("summary", {}, `${count} change${count === 1 ? "" : "s"}${event.place ? ` at ${event.place}` : ""}`),
      make("pre", {}, [...event.summary, event.traceback ?? ""].join("\n").trim())));
  item.dataset.position = event.position;
  return item;
}

function markMoment() {
  for (const item of document.querySelectorAll(".events > li")) {
    item.className = +item.dataset.position > moment() ? "future" : +item.dataset.position === moment() ? "present" : "";
  }
}

// The trail

function wanted() {
  const { actor, verb, entity, since, until, near } = view;
  return { actor, verb, entity, since, until, near };
}

const page = (cursor) => get("audit", {
  ...wanted(), refused: view.refused, people: !view.everyone && !view.actor, order: "newest", limit: PAGE, cursor,
});

function showTrail() {
  fill(byId("events"), trail.events.length ? trail.events.map(eventItem) : make("p", { className: "dim" }, "No event matches."));
  byId("older").hidden = !trail.next;
  markMoment();
}

function showMarks() {
  fill(byId("marks"), trail.events.map(({ position }) => {
    const mark = make("i");
    mark.style.left = `${(100 * (position - 1)) / Math.max(1, view.seen - 1)}%`;
    return mark;
  }));
}

/** New events go on top, so that what is being read stays as it is. */
const loadTrail = coalesced(async () => {
  const key = JSON.stringify(FILTERS.map((name) => view[name]));
  try {
    const fresh = await page(), newest = trail.key === key && trail.events[0]?.position;
    if (newest && fresh.events.some(({ position }) => position === newest)) {
      const news = fresh.events.filter(({ position }) => position > newest);
      trail.events.unshift(...news);
      byId("events").prepend(...news.map(eventItem));
      if (trail.events.length > 25 * PAGE) trail.key = null;
      markMoment();
    } else {
      trail = { ...fresh, key };
      showTrail();
    }
  } catch (error) {
    trail = { events: [] };
    showTrail();
    fill(byId("events"), sentence(error));
  }
  showMarks();
});

function showFilters() {
  for (const name of FILTERS) form[name][form[name].type === "checkbox" ? "checked" : "value"] = view[name] ?? "";
  byId("undo-all").disabled = Boolean(view.refused) || !Object.values(wanted()).some(Boolean);
  loadTrail();
}

form.onsubmit = form.onchange = (event) => {
  event.preventDefault();
  const given = new FormData(form);
  change(Object.fromEntries(FILTERS.map((name) => [name, given.get(name)?.trim() || null])));
};

byId("older").onclick = async () => {
  const listed = trail, cursor = trail.next, more = await page(cursor);
  if (trail !== listed || trail.next !== cursor) return;
  Object.assign(trail, { events: [...trail.events, ...more.events], next: more.next });
  showTrail();
  showMarks();
};

// One thing

const loadThing = coalesced(async () => {
  const name = view.thing, at = moment();
  if (view.tab !== "thing") return;
  if (!name) return fill(byId("thing"), make("p", { className: "dim" }, "Click a thing on the map, or find one by name."));
  const unlessAbsent = (error) => (error.status === 404 ? null : Promise.reject(error));
  const [thing, why] = await Promise.all(["state", "why"].map((route) => about(route, name, { at }).catch(unlessAbsent)));
  const key = JSON.stringify([name, thing, why]);
  if (key !== thingKey) fill(byId("thing"), thingPage(name, thing, why ?? { events: [] }));
  thingKey = key;
  markMoment();
}, 100);

function thingPage(name, thing, { events, truncated }) {
  const history = button("All its events", () => change({ entity: name, actor: null, verb: null, everyone: "on", tab: "trail" }), "link");
  const why = [make("h3", {}, "Why"), make("ol", { className: "events" }, events.map(eventItem)),
    truncated && make("p", { className: "dim" }, "The chain of causes goes on further back."), history];
  if (!thing) return [make("h2", {}, name), make("p", { className: "dim" }, "It does not exist at this moment."), why];
  const values = Object.entries(thing.state).sort(([a], [b]) => thing.own.includes(b) - thing.own.includes(a));
  return [
    make("h2", {}, swatch(glyphOf(thing.kind, thing.state)), name),
    make("p", { id: "kind" }, make("strong", {}, thing.kind.replaceAll("_", " ")),
      thing.position && [" at ", button(thing.position, () => goTo(thing), "link")]),
    why,
    thing.contents.length > 0 && [make("h3", {}, "Holds"), make("p", {}, thing.contents.map((held, index) => [index > 0 && ", ", thingLink(held)]))],
    thing.timers.length > 0 && [make("h3", {}, "To come"), thing.timers.map((timer) => make("p", {}, `${timer.name}, at tick ${timer.due.toLocaleString()}`))],
    make("h3", {}, "State"),
    make("dl", {}, values.map(([key, value]) =>
      [make("dt", {}, key), make("dd", { className: thing.own.includes(key) ? "own" : "" }, JSON.stringify(value, null, 1))])),
  ];
}

// The gazette

const loadGazette = coalesced(async () => {
  if (view.tab !== "gazette") return;
  const { date, stories, text } = await get("gazette", { at: moment() });
  const letter = text.split("\n\nTo the Editor\n")[1];
  const goToStory = async ({ position }) => visit((await get("audit", { since: position - 1, limit: 1 })).events[0]);
  fill(byId("gazette"), make("article", {},
    make("h2", {}, `The ${world} Gazette`),
    make("p", { className: "dateline" }, date),
    stories.length === 0 && make("p", {}, "There is no news."),
    stories.map((story) => [
      make("h3", {}, button(story.headline, () => goToStory(story), "link")),
      make("p", {}, story.subline),
    ]),
    letter && [make("h3", {}, "To the Editor"), make("blockquote", {}, letter.split("\n").map((line) => make("p", {}, line)))]));
}, 200);

// Undo

async function offerUndo(choice, apply = false) {
  byId("apply").disabled = true;
  fill(byId("verdicts"));
  fill(byId("undo-summary"), "Working it out…");
  if (!byId("undo").open) byId("undo").showModal();
  try {
    const { results, already_undone: already } = await call("POST", "undo", { ...choice, apply });
    const clean = results.filter(({ conflict }) => !conflict);
    fill(byId("undo-summary"), `${clean.length} ${apply ? "undone" : "would be undone"}, ${results.length - clean.length} in conflict`,
      already > 0 && `, ${already} undone already`, apply ? "." : ". Nothing has been changed yet.");
    fill(byId("verdicts"), results.map(({ position, summary, conflict, consequences }) => make("li", {},
      `#${position} ${summary}`,
      conflict && make("div", { className: "alarm" }, `Conflict: ${conflict}`),
      !conflict && consequences.length > 0 && make("div", { className: "dim" }, `With what followed: #${consequences.join(", #")}`))));
    // Only what was previewed is applied, whatever the filters have come to match since.
    byId("apply").onclick = () => offerUndo({ events: clean.map(({ position }) => position) }, true);
    byId("apply").disabled = apply || clean.length === 0;
    if (apply) change({ at: null });
  } catch (error) {
    fill(byId("undo-summary"), sentence(error));
  }
}

byId("undo-all").onclick = () => offerUndo(wanted());

// Tabs

function showTab() {
  for (const tab of byId("tabs").children) {
    const isShown = tab.value === (view.tab ?? "trail");
    tab.ariaPressed = isShown;
    byId(tab.value).hidden = !isShown;
  }
  loadMoment();
}

function loadMoment() {
  loadThing();
  loadGazette();
  markMoment();
}

for (const tab of byId("tabs").children) tab.onclick = () => change({ tab: tab.value });
watch(FILTERS, showFilters);
watch(["tab"], showTab);
watch(["thing", "at"], loadMoment);
watch(["seen"], () => {
  if (!world) return;
  loadTrail();
  if (!view.at) loadMoment();
});
