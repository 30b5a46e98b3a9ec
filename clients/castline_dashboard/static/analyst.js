// Tells an analyst when something that they asked for has failed.
// @ts-nocheck

import { toast } from "./dialogs.js";

/** Shows what went wrong, if anything does, and then resolves to null. */
export function attempt(work) {
  return work.catch((error) => {
    toast(error.code ? error.message : "Castline did not answer. Look at the trail before you try again.", {
      kind: ".fault",
    });
    return null;
  });
}
