// The map: a camera over the scenery, moved by mouse, touch and keyboard.
import { about, coalesced } from "./api.js";
import { button, byId, fill, make } from "./dom.js";
import { swatch } from "./glyphs.js";
import { drawLayer, layerLoader } from "./layer.js";
import { areaOf, drawGround, drawRooms, drawThings, label, labeller, radiusOf, sceneryOf, thingsUnder } from "./scenery.js";
import { FILTERS, change, moment, pointOf, step, view, watch } from "./view.js";

const WORLD_M = 2 ** 20, MIN_SCALE = 0.0005, MAX_SCALE = 64, MARGIN = 1.3;
const canvas = byId("map"), pen = canvas.getContext("2d");
let scenery, zone, path = [], frame, legendKey, wantedRoom;

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const scale = () => clamp(view.scale ?? 12, MIN_SCALE, MAX_SCALE);
const up = () => (zone?.shape === "tiles" ? 1 : -1); // the rows of a tile map are counted from the top
const at = (x, y) => [canvas.clientWidth / 2 + (x - view.x) * scale(), canvas.clientHeight / 2 + (y - view.y) * scale() * up()];
const under = (left, top) =>
  [view.x + (left - canvas.clientWidth / 2) / scale(), view.y + ((top - canvas.clientHeight / 2) / scale()) * up()];

export function setZone(described) {
  const isNew = zone?.name !== described?.name;
  zone = described;
  if (isNew) load();
}

export function setPath(steps) {
  path = steps;
  redraw();
}

/** Brings a place into view. A room has no point until its zone has been laid out. */
export function goTo({ zone: name, room, point }) {
  if (!name) return;
  wantedRoom = room ?? (point ? null : true);
  const zoom = name === view.zone ? {} : { scale: null };
  change({ zone: name, ...zoom, ...(point && { x: point[0], y: point[1] }) });
  if (scenery?.zone === name) findRoom();
}

function findRoom() {
  const named = scenery.rooms.filter(({ name }) => name === wantedRoom), rooms = named.length ? named : scenery.rooms;
  const middle = (axis) => (Math.min(...rooms.map((room) => room[axis])) + Math.max(...rooms.map((room) => room[axis]))) / 2;
  const isWanted = wantedRoom && rooms.length > 0;
  wantedRoom = null;
  if (isWanted) change({ x: middle("x"), y: middle("y") });
}

function areaInView() {
  const [wide, high] = [canvas.clientWidth, canvas.clientHeight].map((pixels) => (pixels * MARGIN) / 2 / scale() + 6);
  const [west, south, east, north] = [view.x - wide, view.y - high, view.x + wide, view.y + high]
    .map((metres) => clamp(Math.round(metres), 0, WORLD_M - 1));
  return { west, south, east, north };
}

const loadLayer = layerLoader(areaInView, redraw);

const load = coalesced(async () => {
  if (!zone || zone.name !== view.zone || !view.seen) return;
  try {
    scenery = sceneryOf(await about("map", zone.name, { at: moment(), ...areaInView() }));
    findRoom();
  } catch (error) {
    if (error.status !== 404) throw error;
    scenery = null; // the zone had not been made yet
  }
  redraw();
}, 30);

function redraw() {
  frame ??= requestAnimationFrame(() => {
    frame = null;
    draw();
  });
}

function draw() {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  if (!scenery || scenery.zone !== zone?.name) return showLegend([]);
  const [originX, originY] = at(0, 0), across = scale(), down = across * up();
  const place = (x, y) => [originX + x * across, originY + y * down];
  const shown = scenery.things.filter((thing) => {
    const [x, y] = place(thing.x, thing.y), reach = Math.max(thing.width, thing.depth, 2) * across / 2;
    return x > -reach && x < width + reach && y > -reach && y < height + reach;
  });
  if (scenery.ground) drawGround(pen, scenery, zone.size, place);
  drawRooms(pen, scenery.rooms, place, across);
  drawThings(pen, shown.filter(({ glyph }) => glyph.layer < 3), place, across);
  drawLayer(pen, scenery, place);
  drawPath();
  drawThings(pen, shown.filter(({ glyph }) => glyph.layer >= 3), place, across);
  drawNames(shown);
  if (scenery.ground) drawRuler(height);
  showLegend(shown);
  canvas.dataset.position = scenery.position;
}

function drawNames(shown) {
  const write = labeller(pen);
  const chosen = shown.find(({ name }) => name === view.thing);
  if (chosen) {
    const [x, y] = at(chosen.x, chosen.y), radius = Math.min(radiusOf(chosen, scale()), 1.7 * scale() + 4) + 6;
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 2 });
    pen.beginPath();
    pen.arc(x, y, radius, 0, 7);
    pen.stroke();
    write(chosen.name, x, y + radius + 15);
  }
  for (const thing of shown.toReversed()) {
    const [x, y] = at(thing.x, thing.y), isWorthIt = thing.kind === "player" || (thing.glyph.isNamed && scale() > 2);
    if (isWorthIt && thing !== chosen) write(thing.name, x, y - radiusOf(thing, scale()) - 5);
  }
  for (const { name, point } of scenery.labels ?? []) write(name, ...at(...point), "italic 15px Georgia, serif");
}

/** The way that the followed player has come is solid, and the way that they will go is dotted. */
function drawPath() {
  const rooms = new Map(scenery.rooms.map((room) => [room.name, { ...room, zone: scenery.zone }]));
  let last = null;
  for (const step of path) {
    const spot = pointOf(step.place) ?? rooms.get(step.place), here = spot?.zone === scenery.zone ? at(spot.x, spot.y) : null;
    if (here && last) {
      const isPast = step.position <= scenery.position;
      Object.assign(pen, { strokeStyle: isPast ? "#ffd166" : "#ffd166aa", lineWidth: 2.5, lineCap: "round" });
      pen.setLineDash(isPast ? [] : [1, 7]);
      pen.beginPath();
      pen.moveTo(...last);
      pen.lineTo(...here);
      pen.stroke();
    }
    last = here;
  }
  pen.setLineDash([]);
}

function drawRuler(height) {
  const power = 10 ** Math.floor(Math.log10(140 / scale()));
  const metres = [5, 2, 1].map((digit) => digit * power).find((length) => length * scale() <= 140);
  pen.fillStyle = "#f6f2e2";
  pen.fillRect(16, height - 18, metres * scale(), 3);
  label(pen, metres < 1000 ? `${metres} m` : `${metres / 1000} km`, 16 + (metres * scale()) / 2, height - 24);
}

/** It is also the way to the map's things without a pointer: each kind's button picks the next of them. */
function showLegend(shown) {
  const kinds = Map.groupBy(shown, ({ kind }) => kind);
  const key = JSON.stringify([...kinds].map(([kind, things]) => [kind, things.length]));
  if (key === legendKey) return;
  legendKey = key;
  fill(byId("legend"), [...kinds].sort(([a], [b]) => a.localeCompare(b)).map(([kind, things]) => make("li", {},
    button([swatch(things[0].glyph), kind.replaceAll("_", " "), " ", make("span", { className: "dim" }, things.length)], () => pickNext(kind)))));
}

function pickNext(kind) {
  const away = ({ x, y }) => Math.hypot(x - view.x, y - view.y);
  const alike = scenery.things.filter((thing) => thing.kind === kind).sort((a, b) => away(a) - away(b));
  choose(alike[(alike.findIndex(({ name }) => name === view.thing) + 1) % alike.length]);
}

function choose(thing) {
  if (thing) step({ thing: thing.name, tab: "thing" });
}

/** What is under a pixel, topmost first. */
function thingsAt(left, top) {
  if (!scenery) return [];
  const [x, y] = under(left, top);
  const rooms = scenery.rooms.filter((room) => {
    const [west, south, east, north] = areaOf(room);
    return x >= west && x <= east && y >= south && y <= north;
  });
  return [...thingsUnder(scenery.things, x, y, scale(), 4), ...rooms];
}

/** Picking the same spot again goes on to the thing beneath. */
function pickAt(left, top) {
  const found = thingsAt(left, top);
  choose(found[(found.findIndex(({ name }) => name === view.thing) + 1) % found.length]);
}

function pan(right, down) {
  change({ x: view.x - right / scale(), y: view.y - (down / scale()) * up() });
}

function zoom(factor, left = canvas.clientWidth / 2, top = canvas.clientHeight / 2) {
  const [x, y] = under(left, top), next = clamp(scale() * factor, MIN_SCALE, MAX_SCALE), shrink = scale() / next;
  change({ scale: next, x: x + (view.x - x) * shrink, y: y + (view.y - y) * shrink });
}

const fingers = new Map();
let travelled = 0;

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  fingers.set(event.pointerId, [event.offsetX, event.offsetY]);
  travelled = fingers.size > 1 ? Infinity : 0;
};
canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
  const from = fingers.get(pointerId), other = [...fingers].find(([id]) => id !== pointerId)?.[1];
  if (!from) {
    const [thing] = thingsAt(x, y), point = scenery?.ground ? `${view.zone}#${under(x, y).map(Math.round)}` : "";
    byId("pointer").textContent = [thing?.name, point].filter(Boolean).join("  ·  ");
    canvas.style.cursor = thing ? "pointer" : "";
    return;
  }
  fingers.set(pointerId, [x, y]);
  travelled += Math.hypot(x - from[0], y - from[1]);
  if (other) zoom(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(from[0] - other[0], from[1] - other[1]) || 1), ...other);
  else pan(x - from[0], y - from[1]);
};
canvas.onpointerup = canvas.onpointercancel = (event) => {
  if (fingers.delete(event.pointerId) && travelled < 5 && event.type === "pointerup") pickAt(event.offsetX, event.offsetY);
};
canvas.onpointerleave = () => fill(byId("pointer"));
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)), event.offsetX, event.offsetY);
}, { passive: false });
canvas.onkeydown = (event) => {
  const action = {
    ArrowLeft: () => pan(60, 0), ArrowRight: () => pan(-60, 0), ArrowUp: () => pan(0, 60), ArrowDown: () => pan(0, -60),
    "+": () => zoom(1.5), "=": () => zoom(1.5), "-": () => zoom(1 / 1.5),
    Enter: () => pickAt(canvas.clientWidth / 2, canvas.clientHeight / 2),
  }[event.key];
  if (action && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
};
byId("in").onclick = () => zoom(2);
byId("out").onclick = () => zoom(0.5);

function refresh() {
  redraw();
  load();
}

new ResizeObserver(refresh).observe(canvas);
watch(["zone", "x", "y", "scale", "at"], refresh);
watch(["seen"], () => scenery?.position === moment() || load());
watch(["thing"], redraw);
watch(["layer", "zone", "x", "y", "scale", "seen", ...FILTERS], loadLayer);
byId("key").open = matchMedia("(min-width: 861px)").matches;
