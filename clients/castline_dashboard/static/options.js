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

/**
 * The menu is shown only if there is a choice. Returns the streams that are chosen.
 * @param {HTMLSelectElement} select
 * @param {import("./models").Stream[]} streams
 */
export function offerStreams(select, streams) {
  offerOptions(select, "All streams", streams.map((each) => each.name));
  select.hidden = streams.length < 2;
  return streams.filter((each) => [each.name, ""].includes(select.value));
}
