// The tabs of the panel: what is in sight, what you carry, your channels and your mail.
import { button, byId, dim, make } from "./dom.js";
import { makeOneStop, refill } from "./focus.js";
import { offerVerbs } from "./menu.js";
import { game, send } from "./sending.js";
import { draft } from "./typing.js";

const MAX_HEARD = 30;
const tabs = byId("tabs"), pane = byId("pane");
let chosen = "sight", heard = JSON.parse(sessionStorage.getItem("channels")) ?? [], unheard = 0, listed = {};

const row = (control, note) => make("li", {}, control, make("span", { className: "dim" }, note));
const rows = (made, ifNone) => (made.length ? make("ul", {}, made) : dim(ifNone));
const linkTo = (label, thing) => Object.assign(button(label, (event) => offerVerbs(event, thing()), "link"), { ariaHasPopup: "dialog" });
const inSight = (label) => game.scene.things.find((thing) => thing.label === label);
const unreadIn = (mail) => (mail ?? []).filter(([, isUnread]) => isUnread).length;

/** The nearest come first. While the player stands still they keep their places, however others move. */
function labelsInSight({ things = [], number, point }) {
  const labels = things.map(({ label }) => label), from = String([number, point]);
  const kept = from === listed.from ? listed.labels.filter((label) => labels.includes(label)) : [];
  listed = { from, labels: [...new Set([...kept, ...labels])] };
  return listed.labels;
}

const PANES = {
  sight: {
    title: "In sight",
    source: labelsInSight,
    build: (labels) => rows(labels.map((label) => row(linkTo(label, () => inSight(label)))), "You can see nothing."),
    update: () => pane.querySelectorAll("li").forEach(({ firstChild, lastChild }) => (lastChild.textContent = inSight(firstChild.textContent).where)),
  },
  carried: {
    title: "Carried",
    source: ({ carried }) => carried ?? [],
    build: (carried) => rows([...Map.groupBy(carried, ([, label, isWorn]) => `${isWorn} ${label}`).values()].map((alike) => {
      const [number, label, isWorn] = alike[0];
      return row(linkTo(label, () => ({ number, label })), [isWorn && "worn", alike.length > 1 && `× ${alike.length}`].filter(Boolean).join(" "));
    }), "You carry nothing."),
  },
  channels: {
    title: "Channels",
    source: ({ channels }) => (channels?.length || (channels && heard.length) ? { channels, heard } : null),
    news: () => unheard,
    build: ({ channels }) => [
      channels.map(([name, isOn]) => make("p", { className: "row" },
        make("strong", { className: "spacer" }, name),
        isOn && button("Speak", () => draft(`${name} …`)),
        button("Earlier", () => send(`channel ${name}`)),
        button(isOn ? "Turn off" : "Turn on", () => send(`channel ${name} ${isOn ? "off" : "on"}`)))),
      heard.toReversed().map((text) => make("p", {}, text)),
    ],
  },
  mail: {
    title: "Mail",
    source: ({ mail }) => mail,
    news: ({ mail }) => unreadIn(mail),
    build: (mail) => [
      make("p", {}, button("Write a letter", () => draft("mail …"))),
      rows(mail.map(([writer, isUnread], index) => make("li", {},
        button(`${index + 1}. From ${writer}${isUnread ? " (new)" : ""}`, () => send(isUnread ? "mail" : `mail ${index + 1}`), "link"),
        button("Reply", () => draft(`mail ${writer} …`)),
        !isUnread && button("Delete", () => send(`mail delete ${index + 1}`)))).reverse(), "You have no mail."),
    ],
  },
};

export function showHand() {
  const { scene } = game, offered = Object.keys(PANES).filter((key) => PANES[key].source(scene));
  if (!offered.includes(chosen)) chosen = "sight";
  if (chosen === "channels" && pane.checkVisibility()) unheard = 0;
  const titles = offered.map((key) => [key, PANES[key].title, PANES[key].news?.(scene)]);
  refill(tabs, [titles, chosen], () => titles.map(([key, title, news]) => Object.assign(
    button(news ? `${title} (${news})` : title, () => choose(key)),
    { id: `tab-${key}`, role: "tab", ariaSelected: key === chosen },
  )), "[aria-selected=true]");
  pane.setAttribute("aria-labelledby", `tab-${chosen}`);
  const source = PANES[chosen].source(scene), unread = unreadIn(scene.mail);
  refill(pane, [chosen, source], () => PANES[chosen].build(source));
  PANES[chosen].update?.();
  byId("toggle").textContent = unread ? `Around (${unread})` : "Around";
}

function choose(key) {
  chosen = key;
  showHand();
}

export function hearOnChannel({ talker, text }) {
  heard = [...heard, text].slice(-MAX_HEARD);
  sessionStorage.setItem("channels", JSON.stringify(heard));
  if (talker.toLowerCase() !== game.scene.name?.toLowerCase()) unheard++;
  showHand();
}

export function forgetHand() {
  [heard, unheard] = [[], 0];
  choose("sight");
}

makeOneStop(tabs);
makeOneStop(pane);
tabs.addEventListener("keyup", ({ key, target }) => /^(Arrow|Home|End)/.test(key) && choose(target.id.slice("tab-".length)));
