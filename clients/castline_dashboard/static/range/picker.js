// The control for a time range. Its page goes on showing the last range that made sense, whatever is being typed.

import { h, setText } from "../dom.js";
import { isUnixTime } from "../text.js";
import { TimeField, isDate, secondsIn } from "./time-field.js";
import { BROWSER_ZONE, startOfDay } from "./zones.js";

/**
 * @typedef {{ start: number | null, end: number | null }} Range
 * @typedef {{ preset: string, from: string, to: string }} Choice A range as the control shows it.
 * @typedef {{ label: string, needsDates?: boolean, range(now: number, zone: string): Range }} Preset
 */

const TYPING_PAUSE_MS = 700;
const CUSTOM = "custom";

/** @type {(label: string, seconds: number) => Preset} */
const recent = (label, seconds) => ({ label, range: (now) => ({ start: Math.max(0, Math.floor(now - seconds)), end: null }) });

/** @type {Record<string, Preset>} */
const PRESETS = {
  all: { label: "All time", range: () => ({ start: null, end: null }) },
  today: { label: "Today", needsDates: true, range: (now, zone) => ({ start: startOfDay(now, zone), end: null }) },
  yesterday: { label: "Yesterday", needsDates: true, range: (now, zone) => ({ start: startOfDay(now, zone, 1), end: startOfDay(now, zone) }) },
  "15m": recent("Last 15 minutes", 900),
  "1h": recent("Last hour", 3600),
  "24h": recent("Last 24 hours", 86_400),
  "7d": recent("Last 7 days", 7 * 86_400),
  "30d": recent("Last 30 days", 30 * 86_400),
};

export class RangePicker {
  zone = BROWSER_ZONE;
  /** @type {Choice} */
  #choice = { preset: "all", from: "", to: "" };
  #latest = 0;
  #pause = 0;
  #onChange;
  #fields = [new TimeField("From"), new TimeField("To")];
  #preset = h("select", { "aria-label": "Time range" }, Object.entries(PRESETS).map(([name, { label }]) => new Option(label, name)), new Option("From … to", CUSTOM));
  #fault = h("span.range-fault", { id: `range-fault-${Math.random()}`, "aria-live": "polite" });
  #ends = h("span.ends", { hidden: true }, this.#fields.map((field) => field.element), this.#fault);
  element = h("div.range", this.#preset, this.#ends);

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#preset.onchange = () => this.finish();
    for (const field of this.#fields) {
      field.input.setAttribute("aria-describedby", this.#fault.id);
      field.input.oninput = () => this.#typedIn(field);
      // A date sends no input event until all its parts are filled in.
      field.input.onkeydown = ({ key }) => void (key === "Enter" ? this.finish() : key.length === 1 && this.#typedIn(field));
      field.input.onblur = ({ relatedTarget }) => {
        if (document.activeElement === field.input) return; // Only the window has lost the focus.
        field.isDone = true;
        this.#settle(!this.#fields.some((each) => each.input === relatedTarget));
      };
    }
  }

  /**
   * Says where the video has got to, which decides whether times are dates or positions.
   * @param {number} latest
   */
  follow(latest) {
    this.#latest = latest;
    const takesDates = isUnixTime(latest);
    for (const option of this.#preset.options) option.hidden = !takesDates && Boolean(PRESETS[option.value]?.needsDates);
    const isInUse = this.#fields.some((field) => field.text || field.fault);
    if (!isInUse && this.#fields[0].takesDates !== takesDates) for (const field of this.#fields) field.set("", takesDates);
  }

  /** The last one that made sense. */
  get choice() {
    return this.#choice;
  }

  set choice({ preset, from, to }) {
    this.#choice = { preset: "all", from: "", to: "" };
    this.#preset.value = from || to || preset === CUSTOM ? CUSTOM : Object.hasOwn(PRESETS, preset) ? preset : "all";
    const takesDates = from || to ? [from, to].filter(Boolean).every(isDate) : isUnixTime(this.#latest);
    [from, to].forEach((text, at) => this.#fields[at].set(text, takesDates));
    this.#read(true);
  }

  /** @returns {Range} That of `choice`. A range that runs up to the present has no end. */
  get range() {
    const { preset, from, to } = this.#choice;
    if (preset === CUSTOM) return { start: secondsIn(from, this.zone), end: secondsIn(to, this.zone) };
    return PRESETS[preset].range(isUnixTime(this.#latest) || PRESETS[preset].needsDates ? Date.now() / 1000 : this.#latest, this.zone);
  }

  get dependsOnZone() {
    const { preset, from, to } = this.#choice;
    return preset === CUSTOM ? isDate(from || to) : Boolean(PRESETS[preset].needsDates);
  }

  /** Takes the fields as done, as a download must. Returns whether `range` is now what they say, and if not shows why. */
  finish() {
    for (const field of this.#fields) field.isDone = true;
    return this.#settle(true);
  }

  /** @param {TimeField} field */
  #typedIn(field) {
    field.isDone = false;
    this.#complain(null, "");
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.#settle(false), TYPING_PAUSE_MS);
  }

  /** @param {boolean} areBothDone */
  #settle(areBothDone) {
    const before = JSON.stringify(this.#choice);
    const makesSense = this.#read(areBothDone);
    if (JSON.stringify(this.#choice) !== before) {
      this.#onChange();
      this.element.dispatchEvent(new Event("chosen"));
    }
    return makesSense;
  }

  /** @param {boolean} areBothDone Until then the ends may be in the wrong order, since one is changed before the other. */
  #read(areBothDone) {
    clearTimeout(this.#pause);
    const preset = this.#preset.value;
    this.#ends.hidden = preset !== CUSTOM;
    this.#complain(null, "");
    const faulty = preset === CUSTOM ? this.#fields.filter((field) => field.fault) : [];
    const blamed = faulty.find((field) => field.isDone);
    if (blamed) this.#complain(blamed, `${blamed.label}: ${blamed.fault}`);
    if (faulty.length) return false;
    const [from, to] = this.#fields.map((field) => (preset === CUSTOM ? field.text : ""));
    if ((secondsIn(to, this.zone) ?? Infinity) < (secondsIn(from, this.zone) ?? -Infinity)) {
      if (areBothDone) this.#complain(this.#fields[1], "The range ends before it starts.");
      return false;
    }
    this.#choice = { preset, from, to };
    return true;
  }

  /**
   * @param {TimeField | null} blamed
   * @param {string} words
   */
  #complain(blamed, words) {
    for (const field of this.#fields) field.input.ariaInvalid = String(field === blamed);
    setText(this.#fault, words);
  }
}
