// The scrollback. It is kept for this tab alone, so that it survives a reload.
import { button, byId, fill, make } from "./dom.js";
import { paragraphsOf } from "./prose.js";

const MAX_ENTRIES = 2000, MAX_KEPT = 400, MAX_KEPT_CHARS = 500_000;
const TOKEN = /og_[\w-]{43}/g;
const UNANSWERED = "No answer came to that, so it may not have been done.";
const log = byId("log");
let owner, entries = [], owed = [], isAtEnd = true, saving;

function add(entry, ...paragraphs) {
  const element = make("div", {}, paragraphs);
  log.append(element);
  while (log.childElementCount > MAX_ENTRIES) log.firstChild.remove();
  entries.push(entry);
  entries.splice(0, entries.length - MAX_KEPT);
  saving ??= setTimeout(save, 1000);
  if (isAtEnd) toEnd();
  else byId("newer").hidden = false;
  return element;
}

function save() {
  clearTimeout(saving);
  saving = null;
  let room = MAX_KEPT_CHARS;
  const kept = entries.slice(entries.findLastIndex(({ text }) => (room -= text.length) < 0) + 1);
  if (owner) sessionStorage.setItem("story", JSON.stringify({ owner, entries: kept }).replace(TOKEN, "(a token, not kept)"));
}

/** What an earlier page in this tab kept, if it was this player's. */
export function takeUpStory(name) {
  if (owner === name) return;
  forgetStory();
  const kept = JSON.parse(sessionStorage.getItem("story"));
  owner = name;
  for (const entry of kept?.owner === name ? kept.entries : []) {
    const element = add(entry, entry.isTyped ? make("p", { className: "typed" }, entry.text) : paragraphsOf(entry, false));
    if (entry.isOwed) markUnanswered({ element });
  }
}

export function forgetStory() {
  [owner, entries, owed, isAtEnd] = [null, [], [], true];
  fill(log);
}

export const linesTyped = () => entries.filter(({ isTyped }) => isTyped).map(({ text }) => text);
export const latelyRead = () => entries.slice(-20).filter(({ isTyped }) => !isTyped).map(({ text }) => text).join("\n");
export const isOwedAnswers = () => owed.length > 0;

export function tell({ text, styles = [] }) {
  if (text) add({ text, styles }, paragraphsOf({ text, styles }, true));
}

export function warn(text) {
  toEnd();
  tell({ text, styles: ["notice"] });
}

export function addTyped(text, sendAgain) {
  const entry = { text, isTyped: true, isOwed: true };
  toEnd();
  owed.push({ entry, sendAgain, element: add(entry, text.trim() && make("p", { className: "typed" }, text)) });
}

export function noteAnswer() {
  delete owed.shift()?.entry.isOwed;
  saving ??= setTimeout(save, 1000);
}

export function abandonLines() {
  owed.splice(0).forEach(markUnanswered);
  if (isAtEnd) toEnd();
}

function markUnanswered({ element, sendAgain }) {
  const again = sendAgain && button("Send it again", () => sendAgain() && again.remove(), "link");
  if (element.firstChild) element.append(make("p", { className: "notice" }, `${UNANSWERED} `, again));
}

/** Once a menu has been answered, its numbers may mean something else. */
export function retireChoices() {
  for (const choice of log.querySelectorAll(".choice")) choice.replaceWith(choice.textContent);
}

export function toEnd() {
  log.scrollTop = log.scrollHeight;
  isAtEnd = byId("newer").hidden = true;
}

export function turnPage(pages) {
  log.scrollTop += pages * 0.85 * log.clientHeight;
  noteScroll();
}

function noteScroll() {
  isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  if (isAtEnd) byId("newer").hidden = true;
}

// A keyboard or a panel that opens makes the log shorter. That is not the reader scrolling back.
let height;
log.onscroll = () => log.clientHeight === height && noteScroll();
new ResizeObserver(() => {
  height = log.clientHeight;
  if (isAtEnd) toEnd();
}).observe(log);
log.addEventListener("load", () => isAtEnd && toEnd(), true);
byId("newer").onclick = toEnd;
addEventListener("pagehide", save);
