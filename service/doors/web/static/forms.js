// The forms for signing up, signing in and changing a password. No password is typed anywhere else.
import { byId, fill } from "./dom.js";

const dialog = byId("changing");
const OTHERS = { sign_in: ["sign_up", "Sign in", "New here? Make a character"], sign_up: ["sign_in", "Make a character", "Played before? Sign in"] };

function formFrom(template, submit) {
  const form = byId(template).content.firstElementChild.cloneNode(true), { password, again } = form.elements;
  if (again) form.oninput = () => again.setCustomValidity(again.value === password.value ? "" : "The two passwords differ.");
  form.onsubmit = (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    submit(form.elements);
  };
  return form;
}

export function showDoor(signIn, news, type = "sign_in") {
  const [other, title, offer] = OTHERS[type];
  const form = formFrom(type, ({ username, password }) => signIn({ type, name: username.value, password: password.value }));
  byId("door").hidden = false;
  byId("door-title").textContent = title;
  byId("door-news").textContent = news;
  fill(byId("door-form"), form);
  Object.assign(byId("other-form"), { textContent: offer, onclick: () => showDoor(signIn, "", other) });
  form.elements.username.focus();
}

export function showRefusal(text) {
  byId("door-news").textContent = text;
  byId("door-form").firstChild?.removeAttribute("aria-busy");
}

/** `change(old, fresh)` gives whether it could be sent. */
export function askForPasswords(name, change) {
  const form = formFrom("new-password", ({ old, password }) => {
    if (!change(old.value, password.value)) showPasswordAnswer({ text: "You are not connected, so nothing was changed." });
  });
  form.elements.username.value = name;
  form.elements.cancel.onclick = () => dialog.close();
  fill(dialog, form);
  dialog.showModal();
}

export function showPasswordAnswer({ is_changed: isChanged, isLost, text }) {
  const form = dialog.firstChild;
  if (isChanged) dialog.close();
  if (!form?.ariaBusy) return;
  form.ariaBusy = null;
  form.querySelector("[role=alert]").textContent = isLost ? "The connection was lost. Your password may or may not have been changed." : text;
}

export function closeForms() {
  byId("door").hidden = true;
  fill(byId("door-form"));
  dialog.close();
}

dialog.onclose = () => dialog.open || fill(dialog);
