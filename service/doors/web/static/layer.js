// The map's layer of changes: where the events that the filters match changed things, in their span of time.
import { about, coalesced } from "./api.js";
import { byId } from "./dom.js";
import { wanted } from "./filters.js";
import { areaOf } from "./scenery.js";
import { change, view } from "./view.js";

const DEFAULT_SPAN = "24h ago", LEAST_PIXELS = 7;
let found = null;

export const layerLoader = (areaInView, redraw) => coalesced(async () => {
  const caption = byId("span");
  byId("layer").ariaPressed = Boolean(view.layer);
  caption.hidden = !view.layer;
  if (!view.layer) found = null;
  if (view.layer && view.zone && view.seen) {
    const zone = view.zone, filters = wanted(), isDefault = !view.since && !view.until;
    try {
      found = { ...(await about("changes", zone, { ...filters, since: isDefault ? DEFAULT_SPAN : filters.since, ...areaInView() })), zone };
      const span = isDefault ? "in the last 24 hours" : [view.since && `since ${view.since}`, view.until && `until ${view.until}`].filter(Boolean).join(", ");
      caption.textContent = `Red: where things were changed ${span}`;
      caption.dataset.squares = found.squares.length;
    } catch (error) {
      if (!error.isAboutTheQuestion) throw error;
      [found, caption.textContent] = [null, error.message];
    }
  }
  redraw();
}, 300);

export function drawLayer(pen, scenery, place) {
  if (found?.zone !== scenery.zone) return;
  const { squares, step_m: side, rooms } = found;
  const areas = [
    ...squares.map(([x, y, count]) => [[x - 0.5, y - 0.5, x + side - 0.5, y + side - 0.5], count]),
    ...scenery.rooms.filter(({ name }) => Object.hasOwn(rooms, name)).map((room) => [areaOf(room), rooms[room.name]]),
  ];
  const most = Math.max(4, ...areas.map(([, count]) => count));
  for (const [[west, south, east, north], count] of areas) {
    const [[left, low], [right, high]] = [place(west, south), place(east, north)];
    const [wide, tall] = [right - left, high - low].map((pixels) => Math.max(Math.abs(pixels), LEAST_PIXELS));
    pen.fillStyle = `rgb(255 70 50 / ${0.4 + (0.4 * Math.log(count)) / Math.log(most)})`;
    pen.fillRect((left + right - wide) / 2, (low + high - tall) / 2, wide, tall);
  }
}

byId("layer").onclick = () => change({ layer: view.layer ? null : "changes" });
