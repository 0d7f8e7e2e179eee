// The visit: signing in, playing, losing the link, coming back, and signing out.
import { call } from "./api.js";
import { showAround } from "./around.js";
import { forgetHand, hearOnChannel, showHand } from "./hand.js";
import { connect, hangUp, isOpen, listen, transmit } from "./connection.js";
import { byId } from "./dom.js";
import { askForPasswords, closeForms, showDoor, showPasswordAnswer, showRefusal } from "./forms.js";
import { closeMenu, fillMenu, openMenu } from "./menu.js";
import { answered, forgetWalk, game, goOnAfterWalk, send } from "./sending.js";
import { showSketch } from "./sketch.js";
import { abandonLines, forgetStory, retireChoices, tell, takeUpStory } from "./story.js";
import { focusLine, forgetTyping } from "./typing.js";

// It is `out`, `joining`, `playing`, `lost` (it will try again) or `elsewhere` (it must be asked to).
let stage, signingIn, revoking, isGreeted, insists, retry, failures = 0;

function setStage(next, trouble = "") {
  stage = next;
  game.isPlaying = stage === "playing";
  const status = { playing: `Playing as ${game.scene.name ?? ""}`, joining: "Connecting…", lost: "Not connected. Trying again…", elsewhere: "Not connected." };
  byId("status").textContent = status[stage] ?? "";
  byId("trouble").hidden = !trouble;
  byId("trouble-text").textContent = trouble;
  byId("return").textContent = stage === "elsewhere" ? "Play here" : "Try now";
}

function showGame(isShown) {
  for (const id of ["game", "around", "tools"]) byId(id).hidden = !isShown;
}

function takeUp(name) {
  closeForms();
  const wasHidden = byId("game").hidden;
  showGame(true);
  takeUpStory(name);
  if (wasHidden) focusLine();
}

/** Leaves nothing of the player in this tab. */
function leave(news) {
  const wasIn = !byId("game").hidden;
  signingIn = null;
  game.scene = {};
  for (const forget of [closeMenu, closeForms, forgetStory, forgetTyping, forgetHand, showAround, showSketch]) forget();
  sessionStorage.clear();
  showGame(false);
  setStage("out");
  showDoor(signIn, news);
  if (wasIn) call("DELETE", "session").catch(() => "There was no sign-in to the console.");
}

function signIn(request) {
  signingIn = request;
  setStage("joining");
  if (isOpen() && isGreeted && !revoking) begin();
  else connect();
}

function signOut() {
  revoking = sessionStorage.getItem("ticket") ?? "none";
  leave("You are signed out.");
  if (isOpen() && isGreeted) begin();
  else connect();
}

/** Says what this socket is for. */
function begin() {
  const ticket = sessionStorage.getItem("ticket");
  if (revoking) {
    transmit({ type: "sign_out", ticket: revoking });
  } else if (signingIn) {
    transmit(signingIn);
    signingIn = null;
  } else if (ticket) {
    transmit({ type: "resume", ticket, insists, only_asks: stage === "elsewhere" && !insists });
  }
  insists = false;
}

function join() {
  if (stage === "playing") return;
  failures = 0;
  takeUp(game.scene.name);
  setStage("playing");
}

function beElsewhere() {
  setStage("elsewhere", "You are playing somewhere else.");
  hangUp();
}

const HANDLERS = {
  scene(changed) {
    if (changed.choices) retireChoices();
    Object.assign(game.scene, changed);
    join();
    for (const show of [showAround, showSketch, showHand]) show();
    goOnAfterWalk();
  },
  reply(message) {
    join();
    if (message.secret) changePassword();
    else tell(message);
    answered();
  },
  show: tell,
  channel: hearOnChannel,
  menu: fillMenu,
  ticket: ({ ticket }) => sessionStorage.setItem("ticket", ticket),
  password(message) {
    if (message.is_changed) tell(message);
    showPasswordAnswer(message);
  },
  refusal({ text }) {
    setStage("out");
    showRefusal(text);
  },
  elsewhere({ name }) {
    takeUp(name);
    beElsewhere();
  },
  close(message) {
    if (message.is_taken_over) beElsewhere();
    else if (!message.may_return) leave(message.text);
    else if (stage === "playing") tell(message);
  },
};

function heard(message) {
  if (message.type === "hello") {
    byId("world").textContent = message.world;
    document.title = `${message.world} – Oldgrowth`;
  } else if (message.type === "reply" && !isGreeted) {
    isGreeted = true;
    begin();
  } else if (revoking) {
    if (message.type === "close" && !message.may_return) revoking = null;
  } else if (stage !== "out") {
    HANDLERS[message.type]?.(message);
  }
  if (message.type === "close") hangUp();
}

function lost() {
  const mustStartAgain = isGreeted && !revoking && signingIn;
  isGreeted = false;
  abandonLines();
  forgetWalk();
  closeMenu();
  showPasswordAnswer({ isLost: true });
  if (mustStartAgain) return connect();
  if (!sessionStorage.getItem("ticket") && stage === "playing") {
    leave("The connection was lost.");
  } else if (!sessionStorage.getItem("ticket") && stage === "joining") {
    signingIn = null;
    setStage("out");
    showRefusal("The server is out of reach. Try again in a moment.");
  } else if (stage !== "out" && stage !== "elsewhere") {
    setStage("lost", "The connection is lost. Nothing can be sent until it is back.");
  }
  clearTimeout(retry);
  if (stage === "lost" || revoking) retry = setTimeout(connect, Math.min(10_000, 250 * 2 ** failures++) * (0.5 + Math.random()));
}

const changePassword = () => askForPasswords(game.scene.name, (old, fresh) => transmit({ type: "password", old, new: fresh }));

byId("return").onclick = () => {
  hangUp();
  insists = stage === "elsewhere";
  connect();
};
byId("account").onclick = (event) => openMenu(event, game.scene.name ?? "Account", [
  { label: "Change password", run: changePassword },
  { label: "Help", run: () => send("help") },
  { label: "Sign out", run: signOut },
]);
// A tab that was left behind finds out whether its player has signed out since, and then shows nothing more of theirs.
const askIfStillSignedIn = () => stage === "elsewhere" && !document.hidden && connect();
for (const type of ["focus", "visibilitychange"]) addEventListener(type, askIfStillSignedIn);
setInterval(askIfStillSignedIn, 30_000);
addEventListener("online", () => stage === "lost" && connect());

// Some phones lay their keyboard over the page, and do not make the page shorter.
function fitTheScreen() {
  if (visualViewport.scale > 1.01) return;
  document.body.style.height = `${visualViewport.height}px`;
  document.body.style.setProperty("--keyboard", `${Math.max(0, innerHeight - visualViewport.height)}px`);
  scrollTo(0, 0);
}
visualViewport.addEventListener("resize", fitTheScreen);

listen({ heard, lost });
if (sessionStorage.getItem("ticket")) setStage("joining");
else leave("");
connect();
