export const byId = (id) => document.getElementById(id);

/** Every child that is a string becomes a text node, so nothing that a player wrote is ever read as markup. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

export const button = (label, onclick, className = "") => make("button", { type: "button", className, onclick }, label);
export const dim = (...text) => make("p", { className: "dim" }, text);
export const alarm = (text) => make("p", { className: "alarm" }, text);
