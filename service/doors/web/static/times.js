// Real times are shown in the browser's zone, and so must be read in it too.
const two = (number) => String(number).padStart(2, "0");

export function shownTime(iso) {
  const time = new Date(iso);
  const clock = [time.getHours(), time.getMinutes(), time.getSeconds()].map(two).join(":");
  return `${time.getFullYear()}-${two(time.getMonth() + 1)}-${two(time.getDate())} ${clock}`;
}

const LOCAL = /^(?:(\d{4})-(\d\d)-(\d\d)|(today|yesterday))?[ T]?(?:at )?(?:(\d\d?):(\d\d)(?::(\d\d))?)?$/i;

/** Gives a WHEN that names no zone this one's. With `isEnd`, a time to the second takes in the whole of that second. */
export function withZone(typed, isEnd) {
  const [whole, year, month, day, word, hour = 0, minute = 0, second] = LOCAL.exec(typed?.trim() ?? "") ?? [];
  if (!whole) return typed;
  const time = year ? new Date(+year, month - 1, +day) : new Date();
  if ((year && time.getMonth() !== month - 1) || hour > 23 || minute > 59 || second > 59) return typed;
  if (word?.toLowerCase() === "yesterday") time.setDate(time.getDate() - 1);
  time.setHours(+hour, +minute, +(second ?? 0), 0);
  const ahead = -time.getTimezoneOffset();
  const offset = `${ahead < 0 ? "-" : "+"}${two(Math.floor(Math.abs(ahead) / 60))}:${two(Math.abs(ahead) % 60)}`;
  return `${shownTime(time).replace(" ", "T")}${isEnd && second ? ".999999" : ""}${offset}`;
}
