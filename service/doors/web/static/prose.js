// The server's text as paragraphs: pictures are put in, and exits, things and choices can be clicked.
import { make } from "./dom.js";
import { offerVerbs } from "./menu.js";
import { game, send } from "./sending.js";
import { draft } from "./typing.js";

const TERM = /^ {2}(\S.*?) {2,}(\S.*)$/;
// Prose names a command as in: the `newspaper`; or, Type mail to read it.
const COMMAND = /`([a-z][a-z ]{0,40})`|(?<=\b[Tt]ype )(?!go )([a-z]+)(?=[.,;]| (?:for|at|to) )/g;
const LISTS_PLACES = /^You are (at \d+,\d+\.|in .* You can go to:)$/;

/** The keyboard has the panel and the command line, so these are no stops for Tab. A real button would not wrap as words do. */
const link = (words, onclick, more = "") => make("span", { role: "button", className: `link ${more}`, onclick }, words);

const placeLink = (name) => link(name, () => send(`go to ${name}`));

/** The words may be another player's, as on a sign. So a command that does something to a thing is only offered. */
const commandLink = (command) => link(command, () => (/^(\w+|go to .*)$/.test(command) ? send(command) : draft(`${command}…`)));

export function paragraphsOf({ text, styles }, isLinked) {
  const lines = text.split("\n");
  const count = (pattern) => lines.filter((line) => pattern.test(line)).length;
  // Maps and tables are laid out with spaces.
  const layout = count(/^ *(\S ){8}|^[ o@|/\\-]+$/) > 2 ? "chart" : count(/\S {2,}\S.* {2,}\S/) > 3 && "table";
  if (layout) return make("p", { className: layout }, text);
  return lines.map((line, index) => {
    const [, term, meaning] = TERM.exec(line) ?? [];
    if (term) return make("p", { className: "term" }, make("span", {}, term, " "), make("span", {}, meaning));
    const [, place, where] = (index && isLinked && LISTS_PLACES.test(lines[0]) && /^ {2}(.*?)(, [^,]*)?$/.exec(line)) || [];
    if (place) return make("p", {}, "  ", placeLink(place), where);
    return make("p", { className: styles[index] ?? "" }, isLinked && game.scene.things ? marked(line, styles[index]) : line);
  });
}

function marked(line, style) {
  const { scene } = game;
  if (["speech", "title", "notice"].includes(style)) return line;
  const [, number, label] = /^ {2}(\d+)\. (.*)$/.exec(line) ?? [];
  if (number && scene.choices[number - 1] === label) return [`  ${number}. `, link(label, () => send(number, label), "choice")];
  if (line.startsWith("Exits: ") && scene.land?.[0] === "tiles") return swap(line, line.match(/(?<=[:;] )[^,;]+(?=,)/g) ?? [], placeLink);
  if (line.startsWith("Exits: ")) return swap(line, scene.exits, (way) => link(way, () => send(way)));
  const picture = scene.pictures.find((each) => each.text && line.includes(each.text));
  if (picture) {
    const at = line.indexOf(picture.text);
    return [line.slice(0, at), illustrated(picture.parts), marked(line.slice(at + picture.text.length), style)];
  }
  const things = new Map([...scene.carried.map(([number, label]) => ({ number, label })), ...scene.things]
    .flatMap((thing) => [thing.plural ?? "", thing.label]
      .flatMap((words) => [[words, thing], [words.charAt(0).toUpperCase() + words.slice(1), thing]])));
  const commands = new Map([...line.matchAll(COMMAND)].map(([words, quoted, bare]) => [words, quoted ?? bare])
    .filter(([, command]) => scene.commands.includes(command.split(" ")[0])));
  return swap(line, [...things.keys(), ...commands.keys()], (words) => (commands.has(words)
    ? commandLink(commands.get(words))
    : link(words, (event) => offerVerbs(event, things.get(words)))));
}

function illustrated(parts) {
  return parts.map((part, index) => {
    if (index % 3 !== 1) return index % 3 ? "" : part;
    const file = parts[index + 1].split("/").map(encodeURIComponent).join("/");
    const caption = make("span", { ariaHidden: "true" }, part);
    return [make("img", { src: `pictures/${file}`, alt: part, onerror() { this.remove(); caption.ariaHidden = null; } }), caption];
  });
}

function swap(line, phrases, build) {
  const escaped = phrases.filter(Boolean).sort((a, b) => b.length - a.length)
    .map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  if (!escaped.length) return line;
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${escaped.join("|")})(?![\\p{L}\\p{N}])`, "u");
  return line.split(pattern).map((part, index) => (index % 2 ? build(part) : part));
}
