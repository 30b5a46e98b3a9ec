// Sends a cast's corrections, and offers to undo them.

import { castApi } from "../api.js";
import { toast } from "../dialogs.js";
import { button } from "../dom.js";
import { PENDING, carryOut } from "./carry-out.js";

/** @import { Person, TrailEntry } from "../models" */
/** @typedef {import("./carry-out.js").Action<TrailEntry>} Action */

/**
 * @template {Person[]} Seen
 * @param {string} cast
 * @param {[...Seen]} seen Those whom it is about, as the analyst saw them when they began.
 * @param {(...people: Seen) => Action} plan
 */
export function correct(cast, seen, plan) {
  const api = castApi(cast);
  /** @type {import("./carry-out.js").Desk<TrailEntry>} */
  const desk = {
    cast,
    post: (body) => api.post("corrections", body),
    lookUp: ({ id }) => api.get(`people/${encodeURIComponent(id)}`),
    announce: (entry, done) => confirmSent(cast, entry, done),
  };
  return carryOut(desk, /** @type {Seen} */ (seen), plan);
}

/**
 * @param {string} cast
 * @param {TrailEntry} entry
 * @param {unknown} done
 */
export function confirmSent(cast, entry, done) {
  if (entry.seq) toast(done, { action: entry.undoable ? undoButton(cast, entry) : undefined });
  else toast(PENDING);
}

/** @type {(cast: string, entry: TrailEntry) => HTMLElement} */
export const undoButton = (cast, { id }) =>
  button("Undo", () => correct(cast, [], () => ({ correction: { action: "undo", correction: id }, done: "Undone." })), ".write");
