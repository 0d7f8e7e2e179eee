// The audit trail: the events that the filters match, around the moment that is shown; or counts of them.
import { coalesced, get } from "./api.js";
import { alarm, button, byId, dim, fill, make } from "./dom.js";
import { eventItem, markMoment } from "./events.js";
import { filtersKey, picksSomething, wanted } from "./filters.js";
import { reveal } from "./links.js";
import { shownTime } from "./times.js";
import { mayUndo, offerUndo } from "./undo.js";
import { FILTERS, moment, step, view, watch } from "./view.js";

const PAGE = 40, MOST_KEPT = 1000, HOUR_MS = 3_600_000;
const form = byId("filters"), list = byId("events");
// The newest is first. `older` and `newer` are cursors, and null at each end.
let trail = { events: [] };

const asked = () => ({ ...wanted(), refused: view.refused });
const page = (order, cursor, limit = PAGE) => get("audit", { ...asked(), order, cursor, limit });
const keyNow = () => JSON.stringify([filtersKey(), view.undos]);

function showTrail() {
  const scrolled = list.parentElement.scrollTop;
  fill(list, trail.events.length ? trail.events.map(eventItem) : dim("No event matches."));
  list.parentElement.scrollTop = scrolled;
  showEnds();
}

function showEnds() {
  fill(byId("notes"), trail.notes?.map(alarm));
  [byId("older").hidden, byId("newer").hidden] = [!trail.older, !trail.newer];
  byId("undo-all").disabled = Boolean(view.refused) || !picksSomething() || trail.events.length === 0;
  markMoment();
  fill(byId("marks"), trail.events.map(({ position }) => {
    const mark = make("i");
    mark.style.left = `${(100 * (position - 1)) / Math.max(1, view.seen - 1)}%`;
    return mark;
  }));
}

function holds(position) {
  const { events, older, newer } = trail;
  return (!older || position >= events.at(-1).position) && (!newer || position <= events[0].position);
}

async function loadAround(key) {
  const at = view.at && moment();
  const [before, after] = await Promise.all([page("newest", at && at + 1, at ? PAGE / 2 : PAGE), at && page("oldest", at, PAGE / 2)]);
  const events = [...(after?.events ?? []).toReversed(), ...before.events];
  trail = { ...before, key, events, older: before.next, newer: after?.next, until: Math.min(before.until, after?.until ?? Infinity) };
  showTrail();
  const nearest = list.querySelector("li:not(.future)"), panel = list.parentElement;
  if (at && nearest) panel.scrollTop += nearest.getBoundingClientRect().top - panel.getBoundingClientRect().top - panel.clientHeight / 2;
}

/** New events go on top, so that what is being read stays as it is. */
async function loadNews(key) {
  const fresh = await page("newest"), listed = new Map(trail.events.map((event) => [event.position, event]));
  const news = fresh.events.filter(({ position }) => position > (trail.events[0]?.position ?? 0));
  const isRevised = fresh.events.some(({ position, undone_by: by }) => listed.has(position) && listed.get(position).undone_by !== by);
  if (view.at && (news.length === PAGE || trail.events.length > MOST_KEPT)) {
    trail.newer = trail.events[0] && String(trail.events[0].position);
    return trail.newer ? showEnds() : loadAround(key);
  }
  if (isRevised || news.length === PAGE || trail.events.length > MOST_KEPT) return loadAround(key);
  const wasEmpty = trail.events.length === 0;
  trail.events.unshift(...news);
  Object.assign(trail, { until: fresh.until, notes: fresh.notes });
  if (wasEmpty) return showTrail();
  list.prepend(...news.map(eventItem));
  showEnds();
}

const NARROWED = {
  actor: (key) => ({ actor: key }),
  verb: (key) => ({ verb: key }),
  place: (key) => ({ near: key }),
  hour: (key) => ({ since: shownTime(key), until: shownTime(Date.parse(key) + HOUR_MS - 1) }),
};

async function loadCounts() {
  const by = view.by, { counts, ...scope } = await get("counts", { ...asked(), by, limit: PAGE });
  const narrow = (key) => {
    step({ ...NARROWED[by](key), by: null });
    if (by === "place" && !key.includes("#")) reveal(key);
  };
  trail = { ...scope, events: [] };
  showEnds();
  fill(list, counts.length === 0 ? dim("No event matches.") : counts.map(({ key, count }) => make("li", { className: "count" },
    key === null ? "(nowhere)" : button(by === "hour" ? shownTime(key) : key, () => narrow(key), "link"),
    make("meter", { max: counts[0].count, value: count }), count.toLocaleString())));
}

const load = coalesced(async () => {
  if (!view.seen) return;
  const key = keyNow();
  try {
    if (NARROWED[view.by]) await loadCounts();
    else if (trail.key !== key || !holds(moment())) await loadAround(key);
    else if (!trail.newer && trail.until < view.seen) await loadNews(key);
  } catch (error) {
    if (!error.isAboutTheQuestion) throw error;
    trail = { events: [] };
    showEnds();
    fill(list, alarm(error.message));
  }
}, 100);

export function showFilters() {
  if (!view.person) return;
  for (const name of FILTERS) form[name][form[name].type === "checkbox" ? "checked" : "value"] = view[name] ?? "";
  form.by.value = view.by ?? "";
  byId("undo-all").hidden = !mayUndo();
  byId("undo-all").disabled = true;
  trail.key = null;
  load();
}

form.onsubmit = form.onchange = (event) => {
  event.preventDefault();
  const given = new FormData(form);
  step(Object.fromEntries([...FILTERS, "by"].map((name) => [name, given.get(name)?.trim() || null])));
};

for (const [end, order] of [["older", "newest"], ["newer", "oldest"]]) {
  byId(end).onclick = async () => {
    const listed = trail, cursor = trail[end], { events, next } = await page(order, cursor);
    if (trail !== listed || trail[end] !== cursor) return;
    trail.events = end === "older" ? [...trail.events, ...events] : [...events.toReversed(), ...trail.events];
    trail[end] = next;
    showTrail();
  };
}

byId("undo-all").onclick = () => offerUndo({ ...wanted(), since: String(trail.since), until: String(trail.until) });
watch([...FILTERS, "by"], showFilters);
watch(["at"], markMoment);
watch(["at", "seen", "undos"], load);
