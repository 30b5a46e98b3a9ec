// How a report's groupings, rows and times are worded.

import { isolated } from "../bidi.js";
import { duration } from "../text.js";

/** @import { AirtimeRow } from "../models" */

const ATTRIBUTE = "attribute:";
const DAY = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", weekday: "short", day: "numeric", month: "short", year: "numeric" });

/** @param {string} key */
export const byAttribute = (key) => ATTRIBUTE + key;

/** @param {string} grouping */
export function headingOf(grouping) {
  const word = grouping.replace(ATTRIBUTE, "");
  return grouping === word ? word.charAt(0).toUpperCase() + word.slice(1) : word;
}

/**
 * What tells a row's group from the others. It is null where they have no such attribute, or no programme was scheduled.
 * @param {AirtimeRow} row
 * @param {string} grouping
 */
export function valueOf(row, grouping) {
  if (grouping.startsWith(ATTRIBUTE)) return row.attributes[grouping.slice(ATTRIBUTE.length)] ?? null;
  return grouping === "person" ? (row.identity ?? row.person) : row[/** @type {"channel" | "programme" | "hour" | "day"} */ (grouping)];
}

/**
 * @param {AirtimeRow} row
 * @param {string} grouping
 */
export function labelOf(row, grouping) {
  const value = grouping === "person" ? row.name : valueOf(row, grouping);
  if (value === null) return `No ${headingOf(grouping).toLowerCase()}`;
  return grouping === "hour" ? hourLabel(value) : grouping === "day" ? dayLabel(value) : value;
}

/**
 * Each part is isolated, so that a right-to-left name does not reorder its neighbours.
 * @param {string[]} labels
 */
export const joined = (labels) => labels.map((label) => (labels.length > 1 ? isolated(label) : label)).join(" · ");

/**
 * @param {AirtimeRow} row
 * @param {string[]} groupings
 */
export const titleOf = (row, groupings) => joined(groupings.map((grouping) => labelOf(row, grouping)));

/** @param {string} time A row's hour or day. On a file's own clock they are such as 2:00:00 and Day 1. */
export const isOnCalendar = (time) => /^\d{4}-/.test(time);

/** @param {string} day Such as 2026-10-25. */
const dayLabel = (day) => (isOnCalendar(day) ? DAY.format(Date.parse(day)).replace(",", "") : day);

/** @param {string} hour Such as 2026-10-25T02:00+01:00. It keeps its offset, since one hour of the year comes twice. */
const hourLabel = (hour) => (isOnCalendar(hour) ? `${dayLabel(hour.slice(0, 10))}, ${hour.slice(11, 16)} (${hour.slice(16)})` : `From ${hour}`);

/**
 * 4.2 s, 12 min 05 s or 1,203 h 00 min 09 s.
 * @param {number} seconds
 */
export function spelled(seconds) {
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const [second, minute, hour] = duration(seconds).split(":").toReversed();
  return `${hour ? `${Number(hour).toLocaleString("en")} h ` : ""}${minute} min ${second} s`;
}

/**
 * Rounded down, as in a report's statement, so that 100% means all of it.
 * @param {number} share
 */
export const exactPercent = (share) => (share > 0 && share < 0.001 ? "<0.1%" : `${(Math.floor(1000 * share + 1e-6) / 10 || 0).toFixed(1)}%`.replace("100.0", "100"));
