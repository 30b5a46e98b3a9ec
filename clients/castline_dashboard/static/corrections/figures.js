// How a question shows those whom it is about, be they people of a cast or identities.

import { named } from "../bidi.js";
import { labelOf, pictureOf } from "../directory/views.js";
import { h } from "../dom.js";
import { face, mark } from "../faces.js";
import { nameOf } from "../text.js";

/** @import { Identity, Person } from "../models" */
/** @typedef {Person | Identity} Someone */

/**
 * @param {Someone} someone
 * @returns {someone is Identity}
 */
export const isIdentity = (someone) => "people" in someone;

/** @param {Someone} someone */
export const called = (someone) => (isIdentity(someone) ? labelOf(someone) : nameOf(someone));

/**
 * @param {Someone} someone
 * @param {string} [part] The part that they play in the question.
 */
export function figureOf(someone, part) {
  const caption = h("figcaption", named(called(someone)), " ", mark(isIdentity(someone) ? {} : someone), " ", part && h("span.seen", part));
  return h("figure", face(isIdentity(someone) ? pictureOf(someone) : someone.thumbnail), caption);
}

/** @param {HTMLElement[]} figures */
export const sideBySide = (...figures) => h("div.side-by-side", figures);
