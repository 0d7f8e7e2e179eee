// Turns the server's map into things to draw, and draws them. `at(x, y)` gives the pixel of a point.
import { glyphOf, stamp } from "./glyphs.js";

const SURFACES = {
  grass: "#7a985c", road: "#bfa878", sand: "#dfcf9b", sea: "#39688c", river: "#5590b0", lake: "#4a82a6",
  earth: "#85694a", rock: "#8b8d86", floor: "#a98a5f", wall: "#5d584d", bridge: "#8d6a3f", path: "#9c8a5e",
};
const STEPS = {
  north: [0, 1], south: [0, -1], east: [1, 0], west: [-1, 0],
  northeast: [1, 1], northwest: [-1, 1], southeast: [1, -1], southwest: [-1, -1],
};
const ROOM = { width: 14, depth: 9, east: 19, north: 13 };

export function sceneryOf(map) {
  const rooms = map.rooms ? layOut(map.rooms) : [];
  const inRooms = rooms.flatMap((room) => room.things.map(([name, kind], index) =>
    [name, kind, room.x - 5.25 + (index % 8) * 1.5, room.y + 0.4 - Math.floor(index / 8) * 1.7, 1, 1]));
  const glyphs = Object.fromEntries(Object.entries(map.kinds).map(([kind, looks]) => [kind, glyphOf(kind, looks)]));
  const things = (map.things ?? inRooms).map(([name, kind, x, y, width, depth]) =>
    ({ name, kind, x, y, width, depth, glyph: glyphs[kind], luck: luckOf(name) }));
  things.sort((a, b) => a.glyph.layer - b.glyph.layer);
  const { density, ground } = map;
  const samples = ground?.samples && atob(ground.samples.values);
  const most = density && Math.max(...density.counts.toSorted((a, b) => a - b).slice(0, -density.counts.length / 50), 1);
  const surfaceAt = (index) => (samples.charCodeAt(index) ? SURFACES[ground.surfaces[samples.charCodeAt(index)]] : "#0000");
  const woods = density && raster(density, (index) => `rgb(35 82 44 / ${0.8 * Math.sqrt(Math.min(1, density.counts[index] / most))})`);
  return { ...map, rooms, things, woods, sampled: samples && raster(ground.samples, surfaceAt) };
}

/** An angle that a thing keeps for life, so that no two trees look alike and logs do not lie on each other. */
const luckOf = (name) => ([...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0) * 233) % 62_801, 0) % 628) / 100;

/** Rooms have no coordinates, so each goes where its exits point, or else in the next free place. */
function layOut(rooms) {
  const byName = new Map(rooms.map((room) => [room.name, room])), taken = new Set(), placed = new Map();
  const place = (room, column, row) => {
    while (taken.has(`${column},${row}`)) column++;
    taken.add(`${column},${row}`);
    placed.set(room.name, { ...room, column, row, x: column * ROOM.east, y: row * ROOM.north });
    return placed.get(room.name);
  };
  for (const first of rooms) {
    const queue = placed.has(first.name) ? [] : [place(first, 0, 0)];
    for (const from of queue) {
      for (const [way, to] of Object.entries(from.exits).sort(([a], [b]) => (b in STEPS) - (a in STEPS))) {
        const [east, north] = STEPS[way] ?? (way === "down" ? [1, -1] : [1, 1]);
        if (byName.has(to) && !placed.has(to)) queue.push(place(byName.get(to), from.column + east, from.row + north));
      }
    }
  }
  return [...placed.values()];
}

function raster(grid, colourOf) {
  const image = new OffscreenCanvas(grid.columns, grid.rows), pen = image.getContext("2d");
  for (let index = 0; index < grid.columns * grid.rows; index++) {
    pen.fillStyle = colourOf(index);
    pen.fillRect(index % grid.columns, Math.floor(index / grid.columns), 1, 1);
  }
  return { ...grid, image };
}

export function box(at, west, south, east, north) {
  const [[left, a], [right, b]] = [at(west, south), at(east, north)];
  return [Math.floor(left), Math.floor(Math.min(a, b)), Math.ceil(right) - Math.floor(left), Math.ceil(Math.abs(a - b)) + 1];
}

export function label(pen, text, x, y, font = "600 12px system-ui, sans-serif", colour = "#f6f2e2") {
  Object.assign(pen, { font, textAlign: "center", lineJoin: "round", lineWidth: 3.5, strokeStyle: "#141a15cc", fillStyle: colour });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

/** As `label`, but it leaves out any that would lie over one that it has written. */
export function labeller(pen) {
  const written = [];
  return (text, x, y, ...style) => {
    if (written.some((other) => Math.abs(other.y - y) < 15 && Math.abs(other.x - x) < 4 * (other.text + text).length)) return;
    written.push({ text, x, y });
    label(pen, text, x, y, ...style);
  };
}

export function drawGround(pen, { ground, woods, sampled, shape }, size, at) {
  const paint = (colour, west, south, east, north) => {
    pen.fillStyle = colour;
    pen.fillRect(...box(at, west - 0.5, south - 0.5, east + 0.5, north + 0.5));
  };
  paint(SURFACES[shape === "tiles" ? "floor" : "grass"], 0, 0, size[0] - 1, size[1] - 1);
  for (const { image, west, south, step_m: step } of [woods, sampled].filter(Boolean)) {
    const [[x, y], [farX, farY]] = [at(west - 0.5, south - 0.5), at(west - 0.5 + step, south - 0.5 + step)];
    pen.save();
    pen.transform(farX - x, 0, 0, farY - y, x, y);
    pen.drawImage(image, 0, 0);
    pen.restore();
  }
  for (const patch of ground.patches) paint(SURFACES[ground.surfaces[patch[4]]] ?? "#888", ...patch);
}

export function drawRooms(pen, rooms, at, scale) {
  const byName = new Map(rooms.map((room) => [room.name, room]));
  Object.assign(pen, { strokeStyle: "#7d7358", lineWidth: Math.max(2, scale / 3), lineCap: "round" });
  for (const room of rooms) {
    for (const [way, to] of Object.entries(room.exits)) {
      const step = STEPS[way] ?? [0, 0], far = byName.get(to) ?? { x: room.x + step[0] * 9, y: room.y + step[1] * 6.5 };
      pen.setLineDash(way in STEPS ? [] : [2, scale]);
      pen.beginPath();
      pen.moveTo(...at(room.x, room.y));
      pen.lineTo(...at(far.x, far.y));
      pen.stroke();
    }
  }
  pen.setLineDash([]);
  for (const room of rooms) {
    Object.assign(pen, { fillStyle: "#3d3a2c", strokeStyle: "#a89a74", lineWidth: 1.5 });
    pen.beginPath();
    pen.roundRect(...box(at, ...areaOf(room)), scale / 2);
    pen.fill();
    pen.stroke();
    const size = Math.min(16, scale * 1.1, (scale * 22) / room.title.length);
    if (size > 6) label(pen, room.title, ...at(room.x, room.y + 2.8), `600 ${size}px Georgia, serif`);
  }
}

export const areaOf = ({ x, y }) => [x - ROOM.width / 2, y - ROOM.depth / 2, x + ROOM.width / 2, y + ROOM.depth / 2];
export const radiusOf = ({ glyph }, scale) => Math.max(glyph.least, glyph.metres * scale);
const isBlock = (thing) => thing.glyph.block && Math.max(thing.width, thing.depth) > 2;

/** Anything that is large both ways is taken for a building. */
function drawRoof(pen, left, top, width, height) {
  const [right, bottom, hip] = [left + width, top + height, Math.min(width, height) / 2];
  const [near, far] = [[left + hip, top + hip], [right - hip, bottom - hip]];
  const isWide = width >= height;
  const slopes = {
    "#c9a262": [[left, top], [right, top], isWide ? far : near, near],
    "#b8914f": [[left, top], near, isWide ? near : far, [left, bottom]],
    "#9a7640": [[right, top], isWide ? far : near, far, [right, bottom]],
    "#86643a": [[left, bottom], isWide ? near : far, far, [right, bottom]],
  };
  for (const [colour, corners] of Object.entries(slopes)) {
    pen.fillStyle = colour;
    pen.fill(new Path2D(`M${corners.join("L")}`));
  }
}

export function drawThings(pen, things, at, scale) {
  for (const thing of things) {
    const { glyph, x, y, width, depth } = thing, [left, top] = at(x, y), radius = radiusOf(thing, scale);
    if (isBlock(thing) && Math.min(width, depth) > 4) {
      drawRoof(pen, ...box(at, x - width / 2, y - depth / 2, x + width / 2, y + depth / 2));
    } else if (isBlock(thing)) {
      pen.fillStyle = glyph.block;
      pen.fillRect(...box(at, x - width / 2, y - depth / 2, x + width / 2, y + depth / 2));
    } else if (glyph.dot && radius < 4.5) {
      pen.fillStyle = glyph.dot;
      pen.beginPath();
      pen.arc(left, top, radius, 0, 7);
      pen.fill();
    } else {
      stamp(pen, glyph, left, top, radius, thing.luck);
    }
  }
}

/** The things at a point, or within so many pixels of it, topmost first. */
export const thingsUnder = (things, x, y, scale, pixels) => things.filter((thing) => (isBlock(thing)
  ? Math.abs(thing.x - x) <= thing.width / 2 + pixels / scale && Math.abs(thing.y - y) <= thing.depth / 2 + pixels / scale
  : Math.hypot(thing.x - x, thing.y - y) <= (radiusOf(thing, scale) + pixels) / scale)).reverse();
