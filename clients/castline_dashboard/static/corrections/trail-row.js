// A row of a Corrections page, of a cast or of the directory.

import { named } from "../bidi.js";
import { h, redraw } from "../dom.js";
import { face } from "../faces.js";
import { forAnalysts, moment } from "../text.js";

/** @import { DirectoryEntry, Then, TrailEntry } from "../models" */

/**
 * Someone as they were called at the time, with a link if they still have a page.
 * @param {Then | undefined} then
 * @param {string | false} href
 */
export function asTheyWere(then, href) {
  if (!then) return "someone now gone";
  const content = [face(then.thumbnail), named(then.label)];
  const element = href ? h("a.mention", { href }, content) : h("span.mention", content);
  element.classList.toggle("marked", then.hidden || then.not_a_face);
  return element;
}

/**
 * These are of today, so they stand apart from the sentence, which is of the time.
 * @param {Then[]} people
 */
const marksOf = (people) => [
  people.some((each) => each.hidden) && h("span.mark", "Hidden now"),
  people.some((each) => each.not_a_face) && h("span.mark", "Not a face now"),
];

/** @param {string} name */
export const givenName = (name) => h("strong.given", named(name));

/** @type {(who: unknown, name: string | null) => unknown[]} */
export const namingDeed = (who, name) =>
  name ? [["gave", "give"], who, " the name ", givenName(name)] : [["changed or removed", "change"], "the name of ", who];

/**
 * @template {TrailEntry | DirectoryEntry} Entry
 * @param {(entry: Entry) => { deed: unknown[], notes: unknown[], undo: HTMLElement }} describe
 *   The deed begins with its verb, as `[done, to do]`, since a correction that was refused was only asked for.
 */
export function trailRow(describe) {
  const element = h("li");
  /** @param {Entry} entry */
  const fill = (entry) =>
    redraw(element, entry, () => {
      const { deed: [verb, ...rest], notes, undo } = describe(entry);
      const [done, toDo] = /** @type {string[]} */ (verb);
      const words = [h("strong", named(entry.by)), " ", entry.refused ? `asked to ${toDo}` : done, " ", ...rest.flat()];
      const refusal = entry.refused && h("span.refusal", entry.refused === "confirm" ? "Not done without confirming" : "Refused", `: ${forAnalysts(entry.reason ?? "")}.`);
      return [
        h("time.muted", moment(entry.at)),
        h("div.what", h("span.deed", words), marksOf(Object.values(entry.then)), notes, refusal),
        h("span.actions", entry.undone ? h("span.muted", "Undone") : entry.undoable && undo),
      ];
    });
  return Object.assign(element, { fill });
}
