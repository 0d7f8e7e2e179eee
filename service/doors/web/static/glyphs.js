// How each sort of thing is drawn, from above. A glyph fills about a circle of radius 1 round the origin.
function disc(pen, colour, radius, x = 0, y = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 7);
  pen.fill();
}

function stroke(pen, colour, width, ...points) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "round" });
  pen.beginPath();
  for (let at = 0; at < points.length; at += 4) {
    pen.moveTo(points[at], points[at + 1]);
    pen.lineTo(points[at + 2], points[at + 3]);
  }
  pen.stroke();
}

function crown(pen, dark, light, luck) {
  disc(pen, "#14241440", 0.95, 0.22, 0.26);
  for (let lobe = 0; lobe < 6; lobe++) disc(pen, dark, 0.5, Math.cos(lobe * 1.05 + luck) / 2, Math.sin(lobe * 1.05 + luck) / 2);
  disc(pen, dark, 0.6);
  disc(pen, light, 0.42, -0.2, -0.24);
  disc(pen, light, 0.26, 0.28, -0.12);
}

const figure = (colour) => (pen) => {
  disc(pen, "#141a15", 1);
  disc(pen, colour, 0.78);
};
const GREENS = [["#2f6236", "#437c42"], ["#376b35", "#528a45"], ["#2b5a3a", "#3d7449"]];

// By kind or trait, the first that fits. `metres` is its radius, and `least` that in pixels when far out.
const GLYPHS = {
  player: { metres: 0.6, least: 7, layer: 5, isNamed: true, draw: figure("#ffd166") },
  citizen: { metres: 0.5, least: 5, layer: 4, isNamed: true, draw: figure("#9fdde0") },
  wild: { metres: 0.4, least: 2.5, layer: 4, draw: figure("#e8a07c") },
  stump: { metres: 0.6, least: 4, layer: 3, draw(pen) {
    [["#5c3d22", 1], ["#ecd09a", 0.78], ["#bf975c", 0.5], ["#ecd09a", 0.36], ["#bf975c", 0.13]].forEach((ring) => disc(pen, ...ring));
  } },
  fallen_tree: { metres: 3, least: 7, layer: 1, swatch: [-6, 40, 40], draw(pen, luck) {
    pen.rotate(luck);
    stroke(pen, "#6b4829", 0.08, 0.9, 0, 1.4, 0.36, 1.1, 0, 1.6, -0.32);
    for (const [x, y, radius] of [[1.4, 0.32, 0.24], [1.6, -0.28, 0.26], [1.85, 0.05, 0.28]]) disc(pen, "#a89a45", radius, x, y);
    stroke(pen, "#6b4829", 0.22, 0.35, 0, 1.65, 0);
  } },
  log: { metres: 0.9, least: 4, layer: 2, swatch: [40, 2, 29], draw(pen, luck) {
    pen.rotate(luck);
    stroke(pen, "#6b4829", 0.55, -0.7, 1.3, 0.7, 1.3);
    disc(pen, "#ecd09a", 0.22, 0.72, 1.3);
  } },
  hole: { metres: 0.8, least: 4, layer: 0, draw(pen) {
    disc(pen, "#8a6b45", 1);
    disc(pen, "#1f160e", 0.68);
  } },
  tree: { metres: 1.7, least: 1.5, layer: 2, dot: "#2f6236", draw: (pen, luck) => crown(pen, ...GREENS[Math.floor(luck * 7) % 3], luck) },
  sapling: { metres: 0.6, least: 2, layer: 2, draw: (pen, luck) => crown(pen, "#5c9a45", "#8cc063", luck) },
  seedling: { metres: 0.3, least: 1.5, layer: 2, draw: (pen) => disc(pen, "#8cc063", 1) },
  berry_bush: { metres: 0.9, least: 3, layer: 2, draw(pen, luck) {
    crown(pen, "#46753f", "#5f9150", luck);
    for (const [x, y] of [[-0.4, 0.2], [0.3, 0.4], [0.1, -0.4]]) disc(pen, "#c9486b", 0.17, x, y);
  } },
  boulder: { metres: 0.9, least: 3, layer: 2, draw(pen) {
    disc(pen, "#6f7269", 1);
    disc(pen, "#a3a599", 0.65, -0.2, -0.2);
  } },
  wall: { metres: 0.5, least: 1, layer: 1, block: "#b8b2a0", draw: (pen) => stroke(pen, "#b8b2a0", 0.6, -0.7, 0, 0.7, 0) },
  fence: { metres: 0.5, least: 1, layer: 1, block: "#6b4829", draw: (pen) => stroke(pen, "#6b4829", 0.5, -0.8, 0, 0.8, 0) },
  portal: { metres: 1.6, least: 5, layer: 3, draw(pen) {
    stroke(pen, "#4a3320", 0.5, -0.7, 0, 0.7, 0);
    for (const x of [-0.8, 0.8]) disc(pen, "#e9e2cc", 0.4, x, 0);
  } },
};
const OTHER = { metres: 0.45, least: 3, layer: 3, block: "#a88d63", draw(pen) {
  pen.rotate(Math.PI / 4);
  pen.fillStyle = "#141a15";
  pen.fillRect(-0.8, -0.8, 1.6, 1.6);
  pen.fillStyle = "#ead9b0";
  pen.fillRect(-0.55, -0.55, 1.1, 1.1);
} };

export const YOU = { draw(pen) {
  disc(pen, "#fff", 1.25);
  figure("#ffd166")(pen);
} };

export function glyphOf(kind, looks) {
  const names = [kind, ...(looks?.extends ?? []), ...(looks?.traits ?? [])];
  return GLYPHS[Object.keys(GLYPHS).find((name) => names.includes(name))] ?? OTHER;
}

export function stamp(pen, glyph, x, y, radius, luck = 0) {
  pen.save();
  pen.translate(x, y);
  pen.scale(radius, radius);
  glyph.draw(pen, luck);
  pen.restore();
}

export function swatch(glyph) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 80, height: 80, ariaHidden: "true" });
  stamp(canvas.getContext("2d"), glyph, ...(glyph.swatch ?? [40, 40, 29]));
  return canvas;
}
