// How names, numbers and times are worded.

const UNIX_TIME_FROM = 1e9;
const twoDigits = (number) => String(number).padStart(2, "0");

export const nameOf = (person) => person.id.replace(/^p(\d+)$/, "Person $1");

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** 0:07, 12:34 or 1:02:03. */
export function duration(seconds) {
  const whole = Math.round(Math.abs(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${seconds < 0 ? "−" : ""}${hours ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(whole % 60)}`;
}

/** A time on a stream's clock: the time of day for a live feed, or the position in a file. */
export function moment(seconds) {
  if (seconds < UNIX_TIME_FROM) return duration(seconds);
  const date = new Date(seconds * 1000);
  const today = date.toDateString() === new Date().toDateString();
  const parts = { hourCycle: "h23", hour: "2-digit", minute: "2-digit" };
  return date.toLocaleString([], today ? { ...parts, second: "2-digit" } : { ...parts, month: "short", day: "numeric" });
}

/** Leaves unchanged text alone, so that a selection survives and a screen reader does not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
