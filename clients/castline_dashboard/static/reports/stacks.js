// Arranges a report's rows for its chart. One grouping gives the stacks, and the others give the coloured series in them.

import { secondsAt, wallTime } from "../range/zones.js";
import { isOnCalendar, joined, labelOf, titleOf, valueOf } from "./wording.js";

/**
 * @import { AirtimeReport, AirtimeRow } from "../models"
 * @typedef {{ title: string, seconds: number, rows: AirtimeRow[], isPatchwork?: boolean }} Figure A patchwork is of rows that no one query selects.
 * @typedef {{ label: string, colour: string }} Series
 * @typedef {Figure & { parts: (Figure & Series)[] }} Stack
 * @typedef {{ tick: string, isMidnight: boolean, isUnwatched?: boolean, stack?: Stack }} Column
 */

const AXES = ["hour", "day", "programme", "person", "channel"];
const COLOURS = 7;
const STEP_SECONDS = { hour: 3600, day: 86_400 };
const MOST_BARS = 15;
export const MOST_COLUMNS = 800;
const TICK_DAY = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", day: "numeric", month: "short" });

/** @param {AirtimeRow[]} rows */
const sum = (rows) => rows.reduce((total, row) => total + row.seconds, 0);

/**
 * The rows in groups, the longest first.
 * @template Key
 * @param {AirtimeRow[]} rows
 * @param {(row: AirtimeRow) => Key} keyOf
 */
function ranked(rows, keyOf) {
  /** @type {Map<Key, AirtimeRow[]>} */
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return Array.from(groups, ([key, members]) => ({ key, rows: members, seconds: sum(members) })).toSorted((a, b) => b.seconds - a.seconds);
}

/** @param {AirtimeReport} report */
export function stacked({ rows, query: { by } }) {
  const axis = AXES.find((grouping) => by.includes(grouping)) ?? by[0];
  const others = by.filter((grouping) => grouping !== axis && grouping !== "day");
  const all = ranked(rows, (row) => valueOf(row, axis));
  const shown = axis in STEP_SECONDS ? all : all.slice(0, MOST_BARS);
  const { series, seriesOf } = coloured(shown.flatMap((group) => group.rows), others);
  const stacks = shown.map((group) => {
    const title = labelOf(group.rows[0], axis);
    const parts = ranked(group.rows, seriesOf)
      .toSorted((a, b) => series.indexOf(a.key) - series.indexOf(b.key))
      .map((part) => ({ ...part, ...part.key, isPatchwork: others.length > 1 && part.rows.length > 1, title: others.length ? joined([part.key.label, title]) : title }));
    return { ...group, title, parts };
  });
  return { axis, others, series, stacks, leftOut: all.length - shown.length };
}

/**
 * The longest series have a colour each, and the rest share one. Time with no value, such as no party, is grey.
 * @param {AirtimeRow[]} rows
 * @param {string[]} groupings
 */
function coloured(rows, groupings) {
  /** @param {AirtimeRow} row */
  const keyOf = (row) => JSON.stringify(groupings.map((grouping) => valueOf(row, grouping)));
  const groups = ranked(rows, keyOf);
  const blank = groupings.length ? groups.filter(({ key }) => key === JSON.stringify(groupings.map(() => null))) : [];
  const leaders = groups.filter((group) => !blank.includes(group)).slice(0, COLOURS);
  const known = new Map([...leaders, ...blank].map((group, at) => [group.key, { label: titleOf(group.rows[0], groupings), colour: at < leaders.length ? `c${at}` : "blank" }]));
  const restCount = groups.length - known.size;
  const rest = { label: restCount === 1 ? "1 other" : `${restCount.toLocaleString("en")} others`, colour: "rest" };
  return { series: [...known.values(), ...(restCount ? [rest] : [])], seriesOf: (/** @type {AirtimeRow} */ row) => known.get(keyOf(row)) ?? rest };
}

/**
 * A column for each hour or day of the range, also for those with nobody on. Null if that would be too many.
 * @param {Stack[]} stacks
 * @param {"hour" | "day"} axis
 * @param {AirtimeReport} report
 * @returns {Column[] | null}
 */
export function inOrderOfTime(stacks, axis, { start, end, coverage, query: { zone } }) {
  const timeOf = (/** @type {Stack} */ stack) => stack.rows[0][axis] ?? "";
  if (stacks.length > MOST_COLUMNS) return null;
  if (!stacks.map(timeOf).every(isOnCalendar)) {
    const columns = stacks.map((stack) => ({ tick: timeOf(stack), isMidnight: false, stack }));
    return columns.toSorted((a, b) => a.tick.localeCompare(b.tick, "en", { numeric: true }));
  }
  const step = STEP_SECONDS[axis];
  // Days are counted on the calendar, so that one of 25 hours is a step like any other.
  const placeOf = (/** @type {number} */ time) => (axis === "day" ? Date.parse(wallTime(time, zone).slice(0, 10)) / 1000 : time);
  const timed = stacks.map((stack) => ({ stack, time: Date.parse(timeOf(stack)) / 1000 })).toSorted((a, b) => a.time - b.time);
  const [first, last] = [timed[0].time, timed[timed.length - 1].time];
  const between = (last - first) / step + 1;
  if (between > MOST_COLUMNS) return null;
  const margins = [Math.ceil((first - placeOf(start ?? first)) / step), Math.floor((placeOf(end === null ? last : end - 0.001) - last) / step)];
  const [before, after] = between + margins[0] + margins[1] <= MOST_COLUMNS ? margins : [0, 0];

  /** @param {number} time */
  function isUnwatched(time) {
    const [from, to] = [time, time + step].map((edge) => (axis === "day" ? secondsAt(wallTime(edge, "UTC"), zone) : edge));
    return coverage.every(({ gaps }) => gaps.some((gap) => gap[0] <= Math.max(from, start ?? from) && gap[1] >= Math.min(to, end ?? to)));
  }

  /** @type {(time: number, stack?: Stack) => Column} */
  const column = (time, stack) => {
    const [day, clock] = wallTime(time, axis === "day" ? "UTC" : zone).split("T");
    const isMidnight = clock.startsWith("00");
    const tick = isMidnight ? TICK_DAY.format(Date.parse(day)) : clock.slice(0, 5);
    return { tick, isMidnight: isMidnight && axis === "hour", isUnwatched: !stack && isUnwatched(time), stack };
  };
  /** @type {(from: number, count: number) => Column[]} */
  const empties = (from, count) => Array.from({ length: count }, (_, at) => column(from + at * step));
  return [
    ...empties(first - before * step, before),
    ...timed.flatMap(({ time, stack }, at) => [column(time, stack), ...empties(time + step, timed[at + 1] ? Math.round((timed[at + 1].time - time) / step) - 1 : after)]),
  ];
}
