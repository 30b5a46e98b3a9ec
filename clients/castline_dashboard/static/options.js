// A menu whose choices come from the gateway, such as a cast's streams.

import { redraw } from "./dom.js";

/**
 * It keeps what is chosen, if that is still offered.
 * @param {HTMLSelectElement} select
 * @param {string} all The label of the first choice, whose value is empty.
 * @param {string[]} names
 */
export function offerOptions(select, all, names) {
  const chosen = select.value;
  redraw(select, names.toSorted(), () => [new Option(all, ""), ...names.map((name) => new Option(name, name, false, name === chosen))]);
}
