// The moderators' two lists: what players have reported, and the undos that have been made.
import { coalesced, get } from "./api.js";
import { button, byId, dim, fill, make } from "./dom.js";
import { NO_FILTERS } from "./filters.js";
import { actorLink, eventLink, visit } from "./links.js";
import { shownTime } from "./times.js";
import { mayUndo, offerUndo } from "./undo.js";
import { view, watch } from "./view.js";

const PAGE = 30;

function reportItem(report) {
  const { position, time, place, reporter, reported, reason } = report;
  const look = () => visit(report, { ...NO_FILTERS, actor: reported, follow: reported, by: null, tab: "trail" });
  return make("li", {}, actorLink(reporter), " reported ", actorLink(reported),
    make("blockquote", {}, reason === null ? make("em", {}, "(words erased)") : reason),
    make("div", { className: "facts" }, make("span", {}, `#${position}`), make("span", {}, shownTime(time)), make("span", {}, place),
      button("go to that moment", look, "link")));
}

function operationItem({ operation, time, actor, events, taken_back: takenBack, summary }) {
  return make("li", {}, actorLink(actor), ` undid ${summary}`, events > 1 && `, and ${(events - 1).toLocaleString()} more`,
    make("div", { className: "facts" }, eventLink(operation), make("span", {}, shownTime(time)),
      takenBack > 0 && make("span", { className: "mark" }, takenBack === events ? "taken back" : `${takenBack} taken back`),
      mayUndo() && takenBack < events && button("take it back", () => offerUndo({ operation }), "link")));
}

for (const [tab, key, item, none] of [
  ["reports", "reports", reportItem, "Nobody has been reported."],
  ["undos", "operations", operationItem, "Nothing has been undone."],
]) {
  let shownKey;
  const more = (page) => page.next && button("Older", async ({ target }) => {
    const older = await get(tab, { cursor: page.next, limit: PAGE });
    byId(tab).querySelector("ol").append(...older[key].map(item));
    target.replaceWith(more(older) || "");
  }, "wide");
  watch(["tab", "seen", "undos"], coalesced(async () => {
    if (view.tab !== tab || !view.seen) return;
    const page = await get(tab, { limit: PAGE }), pageKey = JSON.stringify(page);
    if (pageKey !== shownKey) fill(byId(tab), page[key].length ? [make("ol", { className: "cases" }, page[key].map(item)), more(page)] : dim(none));
    shownKey = pageKey;
  }, 500));
}
