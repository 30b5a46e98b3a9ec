// One end of a range: a date and time for a feed, or a position such as 12:30 for a file.

import { h } from "../dom.js";
import { isUnixTime } from "../text.js";
import { secondsAt } from "./zones.js";

const POSITION = /^\d+(:[0-5]?\d){0,2}(\.\d+)?$/;
const DATE = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?$/;
const [FIRST_YEAR, LAST_YEAR] = [1970, 2199];
// With a largest year, the browser moves on to the hour after four digits.
const AS_DATE = { type: "datetime-local", step: "1", max: "9999-12-31T23:59:59" };
const AS_POSITION = { type: "text", placeholder: "0:00", autocomplete: "off" };

/** @param {string} text */
export const isDate = (text) => DATE.test(text) && !Number.isNaN(Date.parse(text));

/**
 * @param {string} text One that has no fault.
 * @param {string} zone
 */
export function secondsIn(text, zone) {
  if (!text) return null;
  return isDate(text) ? secondsAt(text, zone) : text.split(":").reduce((total, part) => 60 * total + Number(part), 0);
}

export class TimeField {
  input = h("input", AS_POSITION);
  /** It was left, or Enter was pressed, since it was last typed in. */
  isDone = true;

  /** @param {string} label */
  constructor(label) {
    this.label = label;
    this.element = h("label", `${label} `, this.input);
  }

  get text() {
    return this.input.value.trim();
  }

  get takesDates() {
    return this.input.type === AS_DATE.type;
  }

  /**
   * @param {string} text
   * @param {boolean} takesDates
   */
  set(text, takesDates) {
    Object.assign(this.input, takesDates ? AS_DATE : AS_POSITION, { value: text });
    this.isDone = true;
  }

  /** What is wrong with it, in words, or "". */
  get fault() {
    if (this.input.validity.badInput) return "That is not a time. Fill in every part.";
    if (!this.text) return "";
    if (this.takesDates) {
      const year = Number.parseInt(this.text);
      return year >= FIRST_YEAR && year <= LAST_YEAR ? "" : `Give a year from ${FIRST_YEAR} to ${LAST_YEAR}.`;
    }
    if (!POSITION.test(this.text)) return "That is not a time. Try 12:30.";
    return isUnixTime(secondsIn(this.text, "UTC") ?? 0) ? "No video is that long. Try 12:30." : "";
  }
}
