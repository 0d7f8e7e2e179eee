// The dialog that previews an undo, and applies it.
import { call } from "./api.js";
import { alarm, button, byId, fill, make } from "./dom.js";
import { actorLink, eventLink } from "./links.js";
import { change, step, view } from "./view.js";

const MOST_LISTED = 300;
const dialog = byId("undo");
let asking;

export const mayUndo = () => view.person.roles.includes("admin") && !view.person.read_only;

function leftItem({ reason, conflict, by, event, undo_first: first }) {
  const links = [by && actorLink(by), event && eventLink(event),
    first.length > 0 && button(`undo ${first.length > 1 ? "those" : "that"} first…`, () => offerUndo({ events: first }), "link")];
  return make("div", { className: conflict ? "alarm" : "dim" }, `${conflict ? "Conflict" : "Left"}: ${reason}`,
    conflict && make("div", { className: "links" }, links));
}

function verdictItem({ position, summary, conflict, consequences, left }) {
  return make("li", {}, eventLink(position), ` ${summary}`,
    conflict && !left.some((each) => each.conflict) && make("div", { className: "alarm" }, `Conflict: ${conflict}`),
    left.filter((each) => each.conflict || !conflict).map(leftItem),
    consequences.length > 0 && make("div", { className: "dim" }, `With ${consequences.length.toLocaleString()} that followed from it`));
}

export async function offerUndo(choice, apply = false) {
  const mine = (asking = {});
  byId("apply").disabled = true;
  fill(byId("verdicts"));
  fill(byId("undo-summary"), apply ? "Undoing…" : "Working it out…");
  if (!dialog.open) {
    step();
    dialog.showModal();
  }
  try {
    const answer = await call("POST", "undo", { ...choice, apply });
    if (apply) change({ at: null, undos: answer.operation ?? view.undos });
    if (asking === mine) show(answer, choice);
  } catch (error) {
    if (error.status === 401) throw error;
    const fate = apply && !error.isAboutTheQuestion ? " The Undos tab shows whether any of it was done." : "";
    if (asking === mine) fill(byId("undo-summary"), alarm(error.message + fate));
  }
}

function show({ applied, results, undone, in_part: inPart, conflicts, already_undone: already, notes, since, until }, choice) {
  fill(byId("undo-summary"), `${undone} ${applied ? "undone" : "would be undone"}`, inPart > 0 && ` (${inPart} in part)`,
    `, ${conflicts} in conflict`, already > 0 && `, ${already} undone already`, applied ? ". " : ". Nothing has been changed yet. ",
    notes.join(" "));
  fill(byId("verdicts"), results.slice(0, MOST_LISTED).map(verdictItem),
    results.length > MOST_LISTED && make("li", { className: "dim" }, `And ${(results.length - MOST_LISTED).toLocaleString()} more.`));
  // Only what was previewed is applied, whatever the filters have come to match since.
  byId("apply").onclick = () => offerUndo(choice.events ? choice : { ...choice, since: String(since), until: String(until) }, true);
  byId("apply").disabled = applied || undone === 0;
}

// A link to an event or a player leads out of the dialog.
byId("verdicts").addEventListener("click", ({ target }) => target.matches("button") && !target.textContent.endsWith("…") && dialog.close());
addEventListener("popstate", () => dialog.close());
