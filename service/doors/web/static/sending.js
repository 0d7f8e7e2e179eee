// Lines on their way to the world, whether they were typed or picked.
import { transmit } from "./connection.js";
import { addTyped, noteAnswer, isOwedAnswers, warn } from "./story.js";

const MAY_HOLD_A_PASSWORD = /^\s*(@?password|connect|create)\s+\S.*/i;
const IS_SMALL_TALK = /^\s*(["':]|(say|shout|tell|whisper|emote|chat|look|l|i)\b)/i;
let afterWalk = null;

export const game = { scene: {}, isPlaying: false };
const withoutPassword = (line) => line.replace(MAY_HOLD_A_PASSWORD, "$1 …");

/** It gives whether the line could be sent. What might hold a password is neither shown nor kept. */
export function send(line, shown = withoutPassword(line)) {
  if (!game.isPlaying || !transmit(line)) {
    warn(`Not sent, since you are not connected: ${shown}`);
    return false;
  }
  if (!IS_SMALL_TALK.test(line)) afterWalk = null;
  addTyped(shown, line === withoutPassword(line) && (() => send(line, shown)));
  return true;
}

/** Each is a line, and how to show it. */
export function walkAndThen(walk, then) {
  if (send(...walk)) afterWalk = then;
}

export function answered() {
  noteAnswer();
  goOnAfterWalk();
}

/** The pause lets the look that ends a walk be read first. */
export function goOnAfterWalk() {
  if (afterWalk) setTimeout(() => afterWalk && !game.scene.is_walking && !isOwedAnswers() && send(...afterWalk), 200);
}

export function forgetWalk() {
  afterWalk = null;
}
