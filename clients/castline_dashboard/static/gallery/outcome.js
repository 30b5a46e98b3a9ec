// Tells what became of an enrolment.

import { PENDING, wakeUp } from "../analyst.js";
import { toast } from "../dialogs.js";
import { undoButton } from "../directory/corrections.js";
import { h } from "../dom.js";

/** @import { Fault, Outcome } from "./enrol.js" */

/**
 * @param {Outcome} outcome
 * @param {string} done
 */
export function announce({ name, result, corrections }, done) {
  if (result === "changed") toast(done, { action: undoButton(...corrections) });
  else if (result === "unchanged") toast(`${name} is in the gallery with all of that already.`);
  else if (result === "pending") toast(PENDING);
  else if (result === "refused") toast(`No photo of ${name} could be used.`, { kind: ".fault" });
  wakeUp();
}

/** @param {Fault} fault */
export const faultRow = ({ name, reason }) => h("li", h("span", h("strong", name), ": ", reason));

/** @param {Fault[]} faults */
export const faultList = (faults) => h("ul.faults", faults.map(faultRow));
