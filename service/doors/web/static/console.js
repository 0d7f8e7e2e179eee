// Signing in, the header, the tabs, and the time slider.
import { Refused, about, call, coalesced, get } from "./api.js";
import "./casework.js";
import { byId, fill, make } from "./dom.js";
import { pinnedSpan } from "./filters.js";
import "./gazette.js";
import { reveal } from "./links.js";
import { goTo, setPath, setZone } from "./map.js";
import "./thing.js";
import { shownTime, withZone } from "./times.js";
import { showFilters } from "./trail.js";
import { change, moment, step, urlOf, view, watch, when } from "./view.js";

const POLL_MS = 1500, FRAME_MS = 120, FRAMES = 150;
const slider = byId("slider");
let outline, playing, hiding;

function notify(text) {
  Object.assign(byId("notice"), { textContent: text, hidden: false });
  clearTimeout(hiding);
  hiding = setTimeout(() => (byId("notice").hidden = true), 5000);
}

/** When a sign-in ends the page starts afresh, so that whoever comes next finds nothing of it. */
function complain(error) {
  const isShutOut = error?.status === 401 || error?.status === 403;
  if (isShutOut && view.person) location.reload();
  else if (!view.person) askToSignIn(error?.status === 401 ? "" : error?.message);
  else notify(error?.status === 0 ? `${error.message} Trying again…` : error?.message);
}

for (const type of ["error", "unhandledrejection"]) {
  addEventListener(type, (event) => {
    const error = event.error ?? event.reason;
    if (error instanceof Refused) event.preventDefault(); // it is no fault of the page's
    if (error) complain(error);
  });
}

function askToSignIn(reason) {
  [byId("sign-in").hidden, byId("console").hidden] = [false, true];
  byId("refusal").textContent = reason;
}

byId("sign-in").onsubmit = async (event) => {
  event.preventDefault();
  try {
    await call("POST", "session", Object.fromEntries(new FormData(event.target)));
    event.target.reset();
    await start();
  } catch (error) {
    askToSignIn(error.message);
  }
};

byId("sign-out").onclick = async () => {
  await call("DELETE", "session");
  location.reload();
};

async function start() {
  const person = await get("session");
  outline = await get("outline");
  [byId("sign-in").hidden, byId("console").hidden] = [true, false];
  byId("world").textContent = outline.world + (person.read_only ? " (read-only)" : "");
  byId("sign-out").textContent = `Sign out ${person.name}`;
  change({ person, world: outline.world, seen: outline.head });
  if (!outline.zones.some(({ name }) => name === view.zone) && outline.zones.length) {
    enter(outline.players.find(({ zone }) => zone)?.zone ?? outline.zones[0].name);
  }
  showOutline();
  showTab();
  showFilters();
  loadOutline();
  loadPath();
}

function enter(name) {
  const zone = outline.zones.find((each) => each.name === name);
  const point = zone.shape === "rooms" ? null : zone.middle;
  goTo(outline.players.find((player) => player.zone === name) ?? { zone: name, point });
  if (zone.shape === "tiles") change({ x: point[0], y: point[1], scale: Math.min(40, 600 / Math.max(...zone.size)) });
}

function offer(id, chosen, choices) {
  const select = byId(id), key = JSON.stringify(choices);
  if (select.dataset.key !== key) fill(select, choices.map(([value, text]) => make("option", { value }, text)));
  select.dataset.key = key;
  select.value = chosen ?? "";
}

function showOutline() {
  const names = new Set([view.follow, ...outline.players.map(({ name }) => name)].filter(Boolean).sort());
  offer("zone", view.zone, outline.zones.map(({ name, title }) => [name, title]));
  offer("follow", view.follow, [["", "Follow nobody"], ...[...names].map((name) => [name, `Follow ${name}`])]);
  setZone(outline.zones.find(({ name }) => name === view.zone));
  byId("date").textContent = slider.ariaValueText = outline.date;
  if (view.at > view.seen) notify(`This console has reached only event ${view.seen}. It will go on to ${view.at} when it has that.`);
  byId("position").textContent =
    `event ${outline.position.toLocaleString("en")} of ${view.seen.toLocaleString("en")} · tick ${outline.tick.toLocaleString("en")} · ${shownTime(outline.time)}`;
  showSlider();
}

function showSlider() {
  Object.assign(slider, { max: view.seen, value: moment() });
  byId("live").ariaPressed = !view.at;
}

// A link that says where to look keeps its camera until the followed player moves.
let followed = view.follow && view.x !== null ? null : "";

const loadOutline = coalesced(async () => {
  if (byId("console").hidden) return;
  const asked = when();
  outline = await get("outline", { at: asked });
  change({ seen: outline.head });
  if (asked !== when()) loadOutline();
  showOutline();
  const player = outline.players.find(({ name }) => name === view.follow), key = JSON.stringify(player);
  if (player && followed !== null && key !== followed) goTo(player);
  followed = key ?? "";
}, 60);

const loadPath = coalesced(async () => setPath(view.follow && view.seen ? (await about("path", view.follow)).steps : []), POLL_MS / 3);

const slideTo = (position) => change({ at: position >= view.seen ? null : Math.max(1, position) });

function showPlaying() {
  clearInterval(playing);
  byId("play").textContent = view.isPlaying ? "Pause" : "Play";
  if (!view.isPlaying) return;
  if (!view.at) slideTo(1);
  const stride = Math.ceil((view.seen - moment()) / FRAMES);
  playing = setInterval(() => (view.at ? slideTo(view.at + stride) : change({ isPlaying: false })), FRAME_MS);
}

slider.oninput = () => {
  change({ isPlaying: false });
  slideTo(+slider.value);
};
byId("back").onclick = () => slideTo(moment() - 1);
byId("on").onclick = () => slideTo(moment() + 1);
byId("live").onclick = () => change({ at: null, isPlaying: false });
byId("play").onclick = () => change({ isPlaying: !view.isPlaying });
byId("zone").onchange = ({ target }) => enter(target.value);
byId("follow").onchange = ({ target }) => step({ follow: target.value || null, actor: target.value || null });

byId("jump").onsubmit = async (event) => {
  event.preventDefault();
  const typed = event.target.when.value, { position, tick, head } = await get("outline", { at: withZone(typed, true) });
  const isByTick = /^\s*tick|day \d/i.test(typed);
  change({ seen: head });
  step({ at: position < head || isByTick ? position : null, tick: isByTick ? tick : null, isPlaying: false });
};

byId("find").onsubmit = async (event) => {
  event.preventDefault();
  const name = new FormData(event.target).get("name").trim();
  const [, zone, x, y] = /^(?:(.+)#)?(\d+), ?(\d+)$/.exec(name) ?? [];
  if (x) return goTo({ zone: zone ?? view.zone, point: [+x, +y] });
  if (!name) return;
  const found = await reveal(name);
  if (found.name) step({ thing: found.name, tab: "thing" });
};

byId("share").onclick = async () => {
  change({ at: moment(), tick: view.tick, ...(await pinnedSpan()) });
  try {
    await navigator.clipboard.writeText(urlOf(view));
    notify("Copied a link to this moment.");
  } catch {
    notify("The address bar now holds a link to this moment.");
  }
};

function showTab() {
  for (const tab of byId("tabs").children) {
    const isShown = tab.value === (view.tab ?? "trail");
    tab.ariaPressed = isShown;
    byId(tab.value).hidden = !isShown;
  }
}

for (const tab of byId("tabs").children) tab.onclick = () => step({ tab: tab.value });
watch(["tab"], showTab);
watch(["isPlaying"], showPlaying);
watch(["at"], showSlider);
watch(["at", "tick", "follow", "undos"], loadOutline);
watch(["zone"], () => outline && showOutline());
watch(["follow", "seen"], loadPath);
setInterval(() => document.hidden || loadOutline(), POLL_MS);
start().catch(complain);
