// Tells an analyst when something that they asked for has failed.

import { toast } from "./dialogs.js";

/**
 * Shows what went wrong, if anything does, and then resolves to null.
 * @template T
 * @param {Promise<T>} work
 */
export function attempt(work) {
  return work.catch((error) => {
    toast(error.code ? error.message : "Castline did not answer. Look at Corrections before you try again.", {
      kind: ".fault",
    });
    return null;
  });
}
