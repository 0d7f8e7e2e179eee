// The newspaper of the moment that is shown.
import { coalesced, get } from "./api.js";
import { button, byId, fill, make } from "./dom.js";
import { visitPosition } from "./links.js";
import { step, view, watch, when } from "./view.js";

const DAY_TICKS = 1440;
let shownKey;

async function turnTo(tick) {
  const { position } = await get("outline", { at: `tick:${Math.max(0, tick)}` }).catch((error) => (error.status === 400 ? {} : Promise.reject(error)));
  step(position ? { at: position, tick: Math.max(0, tick), isPlaying: false } : { at: null });
}

const load = coalesced(async () => {
  if (view.tab !== "gazette" || !view.seen) return;
  const { date, stories, text, tick } = await get("gazette", { at: when() });
  const letter = text.split("\n\nTo the Editor\n")[1], key = JSON.stringify([text, tick, view.at]);
  if (key === shownKey) return;
  shownKey = key;
  const turn = (label, days, disabled) => Object.assign(button(label, () => turnTo(tick + days * DAY_TICKS)), { disabled });
  fill(byId("gazette"), make("nav", {}, turn("Previous day", -1, tick === 0), turn("Next day", 1, !view.at)), make("article", {},
    make("h2", {}, `The ${view.world} Gazette`),
    make("p", { className: "dateline" }, date),
    stories.length === 0 && make("p", {}, "There is no news."),
    stories.map((story) => [
      make("h3", {}, button(story.headline, () => visitPosition(story.position), "link")),
      make("p", {}, story.subline),
    ]),
    letter && [make("h3", {}, "To the Editor"), make("blockquote", {}, letter.split("\n").map((line) => make("p", {}, line)))]));
}, 200);

watch(["tab", "at", "tick", "seen"], load);
