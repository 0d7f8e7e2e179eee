// The small map. It draws what the scene has, with the console's own scenery, and a click on it walks or offers verbs.
import { byId } from "./dom.js";
import { YOU, stamp } from "./glyphs.js";
import { offerVerbs } from "./menu.js";
import { areaOf, drawGround, drawRooms, drawThings, label, labeller, radiusOf, sceneryOf, thingsUnder } from "./scenery.js";
import { game, send } from "./sending.js";

// From the middle to the nearer edge, in metres, at each press of the button.
const REACHES = { ground: [30, 70, 12], tiles: [8, 16, 4], rooms: [12.5] };
const canvas = byId("map"), pen = canvas.getContext("2d");
let scenery, camera, zoom = 0;

function sceneryNow() {
  const { land, marks = [], figures = [], exits = [], number, title } = game.scene, all = [...marks, ...figures];
  const kinds = Object.fromEntries(all.map(([, , shape]) => [shape, {}]));
  const labels = new Map(all.map(([number, label]) => [String(number), label]));
  if (!land) {
    const here = { name: "", title: "", exits: Object.fromEntries(exits.map((way) => [way, way])), things: all.slice(-24).reverse().map(([number, , shape]) => [String(number), shape]) };
    const rooms = number ? [here, ...exits.map((way) => ({ name: way, title: "", exits: {}, things: [] }))] : [];
    return { ...sceneryOf({ shape: "rooms", kinds, rooms }), labels, title };
  }
  const [shape, bounds, horizon, patches] = land;
  const ground = { patches, surfaces: Object.fromEntries(patches.map((patch) => [patch[4], patch[4]])) };
  const things = all.map(([number, , ...rest]) => [String(number), ...rest]);
  return { ...sceneryOf({ shape, kinds, ground, things }), labels, horizon, size: [bounds[2] + 1, bounds[3] + 1] };
}

export function showSketch() {
  scenery = sceneryNow();
  const { clientWidth: width, clientHeight: height } = canvas, reaches = REACHES[scenery.shape];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  byId("zoom").hidden = reaches.length < 2;
  const scale = Math.min(width / (scenery.ground ? 1 : 1.45), height) / 2 / reaches[zoom % reaches.length];
  const [x, y] = (scenery.ground && game.scene.point) || [0, 0], down = scenery.shape === "tiles" ? scale : -scale;
  const at = (east, north) => [width / 2 + (east - x) * scale, height / 2 + (north - y) * down];
  camera = { scale, under: (left, top) => [x + (left - width / 2) / scale, y + (top - height / 2) / down] };
  if (!scenery.ground && !scenery.rooms.length) return label(pen, scenery.title ? "You cannot see." : "", width / 2, height / 2);

  if (scenery.ground) {
    pen.save();
    pen.clip(outlineOf(scenery.horizon, (east, north) => at(x + east, y + north)));
    drawGround(pen, scenery, scenery.size, at);
    pen.restore();
  }
  drawRooms(pen, scenery.rooms, at, scale);
  drawThings(pen, scenery.things, at, scale);
  const write = labeller(pen), within = (value, margin, room) => Math.max(margin, Math.min(room - margin, value));
  const name = (text, left, top) => write(text, within(left, 4 + 3.3 * text.length, width), within(top, 13, height + 6), "11px system-ui, sans-serif");
  for (const room of scenery.rooms.slice(1)) name(room.name, ...at(room.x, room.y - 0.4));
  for (const thing of scenery.ground ? scenery.things.toReversed() : []) {
    const [left, top] = at(thing.x, thing.y), isInView = left > 0 && left < width && top > 0 && top < height;
    if (thing.glyph.isNamed && isInView) name(scenery.labels.get(thing.name), left, top - radiusOf(thing, scale) - 4);
  }
  const [left, top] = scenery.ground ? at(x, y) : at(0, 2.7);
  stamp(pen, YOU, left, top, 7);
}

/** Each ray reaches a little into the last square that it sees. */
function outlineOf(horizon, at) {
  const turn = (2 * Math.PI) / horizon.length;
  return new Path2D(`M${horizon.map((metres, ray) => at((metres + 0.6) * Math.cos(ray * turn), (metres + 0.6) * Math.sin(ray * turn))).join("L")}Z`);
}

/** A thing, a way out, or a point to walk to. */
function pickedBy({ offsetX, offsetY, pointerType }) {
  const [x, y] = camera.under(offsetX, offsetY);
  const [thing] = thingsUnder(scenery.things, x, y, camera.scale, pointerType === "touch" ? 3 : 1);
  if (thing) return { thing: { number: Number(thing.name), label: scenery.labels.get(thing.name) } };
  if (scenery.ground) return { line: `go to ${[x, y].map((metres) => Math.max(0, Math.round(metres)))}` };
  return { line: scenery.rooms.slice(1).find((room) => {
    const [west, south, east, north] = areaOf(room);
    return x >= west - 2 && x <= east + 2 && y >= south - 2 && y <= north + 2;
  })?.name };
}

canvas.onclick = (event) => {
  const { thing, line } = pickedBy(event);
  if (thing) offerVerbs(event, thing);
  else if (line) send(line);
};
canvas.onpointermove = (event) => {
  const { thing, line } = pickedBy(event);
  canvas.title = thing?.label ?? "";
  canvas.style.cursor = thing || (line && !scenery.ground) ? "pointer" : line ? "crosshair" : "";
};
byId("zoom").onclick = () => {
  zoom++;
  showSketch();
};
new ResizeObserver(showSketch).observe(canvas);
