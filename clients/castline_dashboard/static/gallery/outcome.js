// Tells what became of an enrolment.

import { isolated, named, withNamesIsolated } from "../bidi.js";
import { PENDING } from "../corrections/carry-out.js";
import { undoButton } from "../corrections/directory.js";
import { toast } from "../dialogs.js";
import { h } from "../dom.js";
import { wakeUp } from "../wake.js";

/** @import { Fault, Outcome } from "./enrol.js" */

/**
 * @param {Outcome} outcome
 * @param {string} done
 */
export function announce({ name, result, corrections }, done) {
  if (result === "changed") toast(done, { action: undoButton(...corrections) });
  else if (result === "unchanged") toast(`${isolated(name)} is in the gallery with all of that already.`);
  else if (result === "pending") toast(PENDING);
  else if (result === "refused") toast(`No photo of ${isolated(name)} could be used.`, { kind: ".fault" });
  wakeUp();
}

/** @param {Fault} fault */
export const faultRow = ({ name, reason }) => h("li", h("span", named(name, "strong"), ": ", withNamesIsolated(reason)));

/** @param {Fault[]} faults */
export const faultList = (faults) => h("ul.faults", faults.map(faultRow));
