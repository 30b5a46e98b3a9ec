// Sends the directory's corrections, and offers to undo them.

import { attempt } from "../analyst.js";
import { castApi } from "../api.js";
import { toast } from "../dialogs.js";
import { directoryPost, getIdentity } from "../directory/api.js";
import { button } from "../dom.js";
import { signature } from "../session.js";
import { PENDING, carryOut } from "./carry-out.js";
import { isIdentity } from "./figures.js";
import { once } from "./once.js";

/** @import { DirectoryEntry, Identity, Person } from "../models" */
/** @typedef {import("./carry-out.js").Action<DirectoryEntry>} Action */

/** @type {import("./carry-out.js").Desk<DirectoryEntry>} */
const desk = {
  cast: null,
  post: (body) => directoryPost("corrections", body),
  lookUp: ({ id }) => getIdentity(id),
  announce: (entry, done) => (entry.action ? toast(done, { action: entry.undoable ? undoButton(entry.id) : undefined }) : toast(PENDING)),
};

/**
 * @template {Identity[]} Seen
 * @param {[...Seen]} seen Those whom it is about, as the analyst saw them when they began.
 * @param {(...identities: Seen) => Action} plan
 */
export const correctDirectory = (seen, plan) => carryOut(desk, /** @type {Seen} */ (seen), plan);

/**
 * A correction of the link between an identity and a person of a cast.
 * @param {Identity} identity
 * @param {string} cast
 * @param {Person} person
 * @param {(identity: Identity, person: Person) => Action} plan
 */
export function correctLink(identity, cast, person, plan) {
  /** @type {typeof desk.lookUp} */
  const lookUp = (each) => (isIdentity(each) ? getIdentity(each.id) : castApi(cast).get(`people/${encodeURIComponent(each.id)}`));
  return carryOut({ ...desk, cast, lookUp }, /** @type {[Identity, Person]} */ ([identity, person]), plan);
}

/** @param {string[]} corrections In the order in which they were made. */
export const undoButton = (...corrections) => button("Undo", () => once(corrections, () => undo(corrections)), ".write.all-casts");

/** @param {string[]} corrections */
async function undo([first, ...later]) {
  for (const correction of later.toReversed()) {
    if (!(await attempt(desk.post({ action: "undo", correction, by: signature() })))) return null;
  }
  return correctDirectory([], () => ({ correction: { action: "undo", correction: first }, done: "Undone." }));
}
