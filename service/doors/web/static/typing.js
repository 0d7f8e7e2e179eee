// The command line: history, completion, and keeping the keyboard pointed at it.
import { byId } from "./dom.js";
import { game, send } from "./sending.js";
import { latelyRead, linesTyped, turnPage } from "./story.js";

const input = byId("line"), hints = byId("completions");
let recall = null, cycle = null, pointer = "", lastClicked;

/** On a phone that would bring up the keyboard, over the story. */
export function focusLine() {
  if (!matchMedia("(pointer: coarse)").matches) input.focus();
}

/** Leaves a line for the player to finish, at its first gap. */
export function draft(line, gap = "…") {
  const at = line.indexOf(gap), isAtEnd = at === line.length - gap.length;
  input.value = isAtEnd ? line.slice(0, at) : line;
  input.focus();
  input.setSelectionRange(at, isAtEnd ? at : at + gap.length);
}

export function forgetTyping() {
  input.value = "";
  endBrowsing();
}

function endBrowsing() {
  recall = cycle = null;
  hints.textContent = "";
}

function recallLine(step) {
  recall ??= { at: 0, lines: [input.value, ...new Set(linesTyped().reverse().filter((line) => line.trim()))] };
  recall.at = Math.max(0, Math.min(recall.lines.length - 1, recall.at + step));
  input.value = recall.lines[recall.at];
}

/** Commands for the first word. After that, what is about, and the names that the story has lately had in it. */
function wordsFor(before) {
  const { commands = [], exits = [], things = [], carried = [], channels = [], mail } = game.scene;
  if (!before.trim()) return [...exits, ...channels.map(([name]) => name), ...commands];
  const labels = [...things.map(({ label }) => label), ...carried.map(([, label]) => label), ...(mail ?? []).map(([writer]) => writer)];
  const near = [...labels.flatMap((label) => label.split(" ")), ...exits];
  return /^\s*help\s/i.test(before) ? commands : [...near, ...(latelyRead().match(/\p{Lu}[\p{L}\p{N}-]{2,}/gu) ?? []).reverse()];
}

/** Each Tab gives the next word that fits. If none does, Tab moves on as it does anywhere. */
function complete() {
  if (!cycle) {
    const [, before, start] = /^(.*?)(\S*)$/.exec(input.value.slice(0, input.selectionStart));
    const fitting = wordsFor(before).filter((word) => start && word.toLowerCase().startsWith(start.toLowerCase()));
    const words = fitting.filter((word, at) => fitting.findIndex((other) => other.toLowerCase() === word.toLowerCase()) === at)
      .sort((a, b) => (a === start) - (b === start));
    if (!words.length) return false;
    cycle = { before, after: input.value.slice(input.selectionEnd), words, at: -1 };
  }
  const { before, after, words } = cycle, done = `${before}${words[++cycle.at % words.length]}${after ? "" : " "}`;
  input.value = done + after;
  input.setSelectionRange(done.length, done.length);
  if (words.length > 1) hints.textContent = words.join("  ");
  else cycle = null;
  return true;
}

byId("typing").onsubmit = (event) => {
  event.preventDefault();
  if (send(input.value)) forgetTyping();
};
input.oninput = input.onblur = endBrowsing;
input.onkeydown = (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = {
    ArrowUp: () => recallLine(1), ArrowDown: () => recallLine(-1), PageUp: () => turnPage(-1), PageDown: () => turnPage(1),
    Escape: forgetTyping, Tab: () => !event.shiftKey && complete(),
  }[event.key];
  if (event.key !== "Tab") cycle = null;
  if (action && action() !== false) event.preventDefault();
};

// Wherever the focus is, a letter starts a command.
addEventListener("keydown", (event) => {
  const isLetter = /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey;
  if (!isLetter || byId("game").hidden || byId("changing").open || event.target === input) return;
  byId("menu").close();
  input.focus();
});

// A click in the game leaves the focus, and so a phone's keyboard, where it was.
addEventListener("pointerdown", ({ pointerType }) => (pointer = pointerType));
addEventListener("mousedown", (event) => event.target.closest(":is(#game, #around) :is(button, canvas, .link)") && event.preventDefault());
addEventListener("click", (event) => {
  const isInADialog = document.querySelector("dialog[open]"), isControl = event.target.closest("button, canvas, .link, #menu");
  if (event.detail && pointer === "mouse" && isControl && !isInADialog && !byId("game").hidden) input.focus();
});

// A click in a menu can take the caret out of the line. The focus comes back to it by itself, but keys would then go nowhere.
byId("menu").addEventListener("close", () => {
  if (document.activeElement === input) input.setSelectionRange(input.selectionStart, input.selectionEnd);
});

// The first click of two moves things about, so the second counts only on the very same way.
addEventListener("click", (event) => {
  const isAgain = event.detail > 1 && pointer === "mouse", isSameWay = event.target === lastClicked && event.target.closest("#ways");
  lastClicked = event.target;
  if (isAgain && !isSameWay && !byId("game").hidden) event.stopPropagation();
}, true);
