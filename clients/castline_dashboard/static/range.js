// The time range and stream that a cast's figures and reports are about.
// @ts-nocheck

import { h, redraw } from "./dom.js";
import { isUnixTime } from "./text.js";

const RECENT = { "Last 15 minutes": 900, "Last hour": 3600, "Last 24 hours": 86_400, "Last 7 days": 604_800 };

/** @returns {HTMLElement & { query(cast: object): { start: number | null, end: number | null } }} */
export function rangePicker(onChange) {
  const presets = ["All time", ...Object.keys(RECENT), "From … to"].map((name) => new Option(name));
  const preset = h("select", { "aria-label": "Time range" }, presets);
  const stream = h("select", { "aria-label": "Stream", hidden: true });
  const [from, to] = [h("input", { step: 1 }), h("input", { step: 1 })];
  const ends = h("span.range", { hidden: true }, h("label", "From ", from), h("label", "To ", to));
  const element = h("div.range", { onchange: onChange }, preset, ends, stream);

  /** The query for a cast as it stands. A feed's times are dates, and a file's are positions such as 12:30. */
  element.query = ({ streams }) => {
    const names = streams.map((each) => each.name);
    redraw(stream, names, () => [new Option("All streams", ""), ...names.map((name) => new Option(name, name))]);
    stream.hidden = names.length < 2;
    const chosen = streams.filter((each) => [each.name, ""].includes(stream.value));
    const latest = Math.max(...chosen.map((each) => each.position), 0);
    const custom = preset.selectedIndex === presets.length - 1;
    for (const input of [from, to]) {
      const kind = isUnixTime(latest) ? { type: "datetime-local" } : { type: "text", pattern: POSITION, placeholder: "0:00" };
      if (input.getAttribute("type") !== kind.type) Object.assign(input, kind);
    }
    ends.hidden = !custom;
    const [start, end] = custom ? [from, to].map(secondsIn) : [recentStart(latest, RECENT[preset.value]), null];
    return { start, end, stream: stream.value || null };
  };
  return element;
}

export function rangeFault({ start, end }) {
  if ([start, end].some(Number.isNaN)) return ["That is not a time", "Give a whole date, or a position such as 12:30."];
  return end !== null && end < start ? ["The range ends before it starts", "Swap the two times."] : null;
}

const POSITION = String.raw`\s*\d+(:\d{1,2}){0,2}(\.\d+)?\s*`;

function recentStart(latest, seconds) {
  if (!seconds) return null;
  return Math.max(0, Math.floor((isUnixTime(latest) ? Date.now() / 1000 : latest) - seconds));
}

function secondsIn({ type, value, validity }) {
  if (!validity.valid) return NaN;
  if (!value.trim()) return null;
  if (type !== "text") return new Date(value).getTime() / 1000;
  return value.split(":").reduce((total, part) => 60 * total + Number(part), 0);
}
