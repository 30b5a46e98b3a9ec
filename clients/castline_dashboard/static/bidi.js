// Text that a user wrote, such as a name. It may run from right to left, and may be of any length.

import { h, setText } from "./dom.js";

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}\u200f]/u;
const RIGHT_TO_LEFT_WORDS = new RegExp(`${RIGHT_TO_LEFT.source}(?:[ -]?(?:${RIGHT_TO_LEFT.source}|\\d))*`, "gu");
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

/**
 * For use within a string, such as a toast or the tab's title: it leaves the words round it in their order.
 * @param {string} text
 */
export function isolated(text) {
  const plain = text.replace(DIRECTION_CONTROLS, "");
  return RIGHT_TO_LEFT.test(plain) ? `\u2068${plain}\u2069` : plain;
}

/**
 * For a sentence from the service, in which the names are not marked.
 * @param {string} sentence
 */
export const withNamesIsolated = (sentence) => sentence.replace(RIGHT_TO_LEFT_WORDS, isolated);

/**
 * An isolating element, whose `show(text)` changes the text. Where its style cuts it short, cut-text.js shows the rest.
 * @param {string} [text]
 * @param {string} [selector] Such as "h3.name", for an element that holds nothing else.
 * @returns {HTMLElement & { show(text: string): void }}
 */
export function named(text = "", selector = "bdi") {
  const element = h(/** @type {"bdi"} */ (`${selector}.named`), { dir: "auto" });
  /** @param {string} now */
  const show = (now) => {
    setText(element, now);
    element.title = now;
  };
  show(text);
  return Object.assign(element, { show });
}
