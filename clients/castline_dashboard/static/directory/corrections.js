// Sends the directory's corrections, and offers to undo them.

import { PENDING, attempt, signature, wakeUp } from "../analyst.js";
import { confirmed, toast } from "../dialogs.js";
import { button } from "../dom.js";
import { directoryPost } from "./api.js";

/** @import { DirectoryEntry } from "../models" */

const FINAL = ["undo", "erase", "remove_photo"];

/**
 * Says `done` with a way to undo it, or else what went wrong. Resolves to whether the correction was taken.
 * @param {{ action: string } & Record<string, unknown>} correction
 * @param {string} done
 * @param {string} question The title, should a link need confirming.
 */
export async function correctDirectory(correction, done, question = "Link these two?") {
  /** @type {(more?: object) => Promise<DirectoryEntry>} */
  const send = (more) => directoryPost("corrections", { ...correction, ...more, by: signature() });
  /** @param {Error & { code?: string }} error */
  const askFirst = async (error) => {
    if (error.code !== "confirm") throw error;
    return (await confirmed(question, error.message, "Link anyway")) ? send({ force: true }) : null;
  };
  /** @type {DirectoryEntry | null} */
  const entry = await attempt(send().catch(askFirst));
  wakeUp();
  if (!entry) return false;
  if (!entry.action) toast(PENDING);
  else toast(done, { action: canUndo(entry) ? undoButton(entry.id) : undefined });
  return true;
}

/** @param {DirectoryEntry} entry */
export const canUndo = (entry) => entry.changed && !entry.refused && !entry.undone && !FINAL.includes(entry.action);

/** @param {string[]} corrections In the order in which they were made. */
export const undoButton = (...corrections) => button("Undo", () => undo(corrections), ".write.all-casts");

/** @param {string[]} corrections */
async function undo([first, ...later]) {
  for (const correction of later.toReversed()) {
    if (!(await attempt(directoryPost("corrections", { action: "undo", correction, by: signature() })))) return;
  }
  await correctDirectory({ action: "undo", correction: first }, "Undone.");
}
