// The corrections that an analyst sends.
// @ts-nocheck

import { castApi, request } from "./api.js";
import { confirmed, toast } from "./dialogs.js";
import { button } from "./dom.js";
import { castsOfToken, signature } from "./session.js";
import { isFromBeforeReset } from "./text.js";
import { wakeUp } from "./wake.js";

export { castsOfToken, signature, wakeUp };

export const PENDING = "Saved, but not complete yet. Castline will finish it by itself.";

/** Shows what went wrong, if anything does, and then resolves to null. */
export function attempt(work) {
  return work.catch((error) => {
    toast(error.code ? error.message : "Castline did not answer. Look at the trail before you try again.", {
      kind: ".fault",
    });
    return null;
  });
}

/** Sends a correction, and says `done` with a way to undo it. Resolves to its entry in the trail, or to null. */
export async function correct(cast, correction, done) {
  const send = (more) => castApi(cast).post("corrections", { ...correction, ...more, by: signature() });
  const askFirst = async (error) => {
    if (error.code !== "confirm") throw error;
    return (await confirmed("Merge these two?", error.message, "Merge anyway")) ? send({ force: true }) : null;
  };
  const entry = await attempt(send().catch(askFirst));
  wakeUp();
  if (entry) confirmSent(cast, entry, done);
  return entry;
}

export function confirmSent(cast, entry, done) {
  if (entry.seq) toast(done, { action: canUndo(entry) ? undoButton(cast, entry) : undefined });
  else toast(PENDING);
}

export const canUndo = (entry) =>
  !entry.refused && !entry.undone && !["undo", "erase"].includes(entry.action) && !isFromBeforeReset(entry.person);

export const undoButton = (cast, { id }) =>
  button("Undo", () => correct(cast, { action: "undo", correction: id }, "Undone."), ".write");
