// How names, numbers and times are worded.

import { withNamesIsolated } from "./bidi.js";

/** @import { Person, Stream } from "./models" */

export const SURE = 0.9; // An appearance with less confidence is called doubtful.
const UNIX_TIME_FROM = 1e9;

/** @param {number} number */
const twoDigits = (number) => String(number).padStart(2, "0");

/** @param {number} seconds */
export const isUnixTime = (seconds) => seconds >= UNIX_TIME_FROM;

/** @param {Pick<Person, "id" | "name">} person */
export const nameOf = (person) => person.name ?? person.id.replace(/^p(\d+(~\d+)?)$/, "Person $1");

/**
 * A sentence of the service, which speaks to programs too, without the ids that no page shows.
 * @param {string} sentence
 */
export const forAnalysts = (sentence) =>
  withNamesIsolated(sentence.replace(/ \(correction [^)]*\)/g, "").replace(/(?<=^| )p\d+(~\d+)?(?=$|[ ,;]|\.$)/g, (id) => nameOf({ id, name: null })));

/**
 * An id such as p3~1 is of someone who was in the cast before a reset.
 * @param {string | null} id
 */
export const isFromBeforeReset = (id) => id?.includes("~") ?? false;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * Math.max(share, 0))}%`;

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/**
 * 0:07, 12:34 or 1:02:03.
 * @param {number} seconds
 */
export function duration(seconds) {
  const whole = Math.round(Math.abs(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${seconds < 0 ? "−" : ""}${hours ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(whole % 60)}`;
}

/**
 * 4.2 s, or 1:05 from a minute on.
 * @param {number} seconds
 */
export const preciseDuration = (seconds) => (seconds < 60 ? `${seconds.toFixed(1)} s` : duration(seconds));

/**
 * A time on a stream's clock: the time of day for a live feed, or the position in a file.
 * @param {number} seconds
 * @param {string} [timeZone] The browser's, unless it is given.
 */
export function moment(seconds, timeZone) {
  if (!isUnixTime(seconds)) return duration(seconds);
  const date = new Date(seconds * 1000);
  const today = date.toLocaleDateString([], { timeZone }) === new Date().toLocaleDateString([], { timeZone });
  /** @type {Intl.DateTimeFormatOptions} */
  const parts = { timeZone, hourCycle: "h23", hour: "2-digit", minute: "2-digit", second: "2-digit" };
  return date.toLocaleString([], today ? parts : { ...parts, month: "short", day: "numeric" });
}

/** @param {Person} person */
const timeInPerson = (person) => person.screen_time - person.still_time;

/**
 * They have been seen in photographs, posters or graphics, and never otherwise.
 * @param {Person} person
 */
export const isOnlyAStill = (person) => person.still_time > 0 && person.still_time === person.screen_time;

/** @param {Person} person */
export const isOnAirInPerson = (person) => person.on_air && !person.on_air_as_still;

/**
 * Who is on air in these streams, once each. Stills come last, so that they push nobody out of sight.
 * @param {Stream[]} streams
 */
export function onAirIn(streams) {
  const shown = streams.flatMap((stream) => stream.on_air).sort((a, b) => Number(a.on_air_as_still) - Number(b.on_air_as_still));
  return shown.filter((person, place) => shown.findIndex(({ id }) => id === person.id) === place);
}

/**
 * Rounded down, so that 0.897 does not read as 90%, nor 0.999 as certain. The small term keeps 0.58 from being 57%.
 * @param {number} confidence
 */
export const howSure = (confidence) => `${Math.floor(100 * confidence + 1e-9)}% sure`;

/**
 * "1:05 on screen", or "0:45 in person" and "0:20 as a still", each as a time and its words.
 * @param {Person} person
 */
export function timesOf(person) {
  const asAStill = [duration(person.still_time), "as a still"];
  if (isOnlyAStill(person)) return [asAStill];
  return person.still_time ? [[duration(timeInPerson(person)), "in person"], asAStill] : [[duration(person.screen_time), "on screen"]];
}

/** @param {Person} person */
export function lastSeen(person) {
  if (person.on_air_as_still) return "Shown as a still";
  if (person.on_air_since !== null) return `Since ${moment(person.on_air_since)}`;
  return person.last_seen === null ? "Not yet on air" : `Last seen ${moment(person.last_seen)}`;
}
