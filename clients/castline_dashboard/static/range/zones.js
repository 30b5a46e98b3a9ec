// Converts between Unix seconds and what the clocks of a time zone show, such as "2026-03-01T18:00:00".

const DAY_SECONDS = 86_400;

export const BROWSER_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";

/** @type {Map<string, Intl.DateTimeFormat>} */
const clocks = new Map();

/** @param {string} zone */
function clockOf(zone) {
  // Swedish writes dates and times as ISO 8601 does.
  const clock = clocks.get(zone) ?? new Intl.DateTimeFormat("sv-SE", { timeZone: zone, dateStyle: "short", timeStyle: "medium" });
  clocks.set(zone, clock);
  return clock;
}

/** @param {string} name */
export function isZone(name) {
  try {
    return Boolean(clockOf(name));
  } catch {
    return false;
  }
}

/**
 * @param {number} seconds
 * @param {string} zone
 */
export const wallTime = (seconds, zone) => clockOf(zone).format(1000 * seconds).replace(" ", "T");

/** @param {string} wall */
const readAsUtc = (wall) => Date.parse(`${wall}Z`) / 1000;

/**
 * Of a time that the clocks show twice, the first. One that they skip is moved on by the length of the skip.
 * @param {string} wall
 * @param {string} zone
 */
export function secondsAt(wall, zone) {
  const asUtc = readAsUtc(wall);
  if (Number.isNaN(asUtc)) return NaN;
  const offsets = [asUtc - DAY_SECONDS, asUtc + DAY_SECONDS].map((near) => readAsUtc(wallTime(near, zone)) - Math.floor(near));
  const candidates = offsets.map((offset) => asUtc - offset);
  return candidates.find((each) => readAsUtc(wallTime(each, zone)) === Math.floor(asUtc)) ?? candidates[0];
}

/**
 * The midnight that began the day of `seconds`, or an earlier day.
 * @param {number} seconds
 * @param {string} zone
 */
export function startOfDay(seconds, zone, daysBack = 0) {
  const day = new Date(1000 * (readAsUtc(wallTime(seconds, zone)) - daysBack * DAY_SECONDS));
  return secondsAt(`${day.toISOString().slice(0, 10)}T00:00`, zone);
}
