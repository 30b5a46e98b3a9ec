// A page's range and filters, as its address holds them: #/news/people?range=1h&q=ada. So a reload or a link keeps them.

import { withQuery } from "./api.js";
import { RangePicker } from "./range/picker.js";
import { BROWSER_ZONE, isZone, wallTime } from "./range/zones.js";
import { currentRoute, placeOf, routeOf } from "./routes.js";

/**
 * @import { Choice } from "./range/picker.js"
 * @typedef {HTMLInputElement | HTMLSelectElement | RangePicker} Control
 */

/** @param {string} address */
export const queryOf = (address = location.hash) => new URLSearchParams(address.replace(/^[^?]*/, ""));

/** @param {Partial<Choice>} choice */
export const rangeAsQuery = ({ preset, from, to }) => ({
  range: from || to || preset === "all" ? null : preset || null,
  start: from || null,
  end: to || null,
});

/** @returns {Choice} */
export function rangeInAddress() {
  const [preset, from, to] = ["range", "start", "end"].map((name) => queryOf().get(name) ?? "");
  return { preset, from, to };
}

/**
 * @param {string} address
 * @param {Record<string, string | null>} values One that is null is taken out.
 */
const amended = (address, values) => withQuery(placeOf(address), { ...Object.fromEntries(queryOf(address)), ...values });

/**
 * Ties controls to the address, each under its name here; a picker is always `range`, `start` and `end`. A change of a
 * control is written at once. Call the result at the start of each refresh: it follows an address that has been changed
 * from outside, as by Back, and then calls `onFollowed`.
 * @param {Record<string, Control>} controls
 * @param {() => void} [onFollowed]
 */
export function keepInAddress(controls, onFollowed) {
  const ties = Object.entries(controls).map(([name, control]) => tie(name, control));
  let address = location.hash;
  const isHere = () => JSON.stringify(currentRoute()) === JSON.stringify(routeOf(address));
  function write() {
    if (!isHere()) return; // A field may be done only because the analyst has gone to another page.
    address = amended(address, Object.assign({}, ...ties.map((each) => each.asQuery())));
    history.replaceState(history.state, "", address);
  }
  for (const { element, event, read } of ties) {
    read();
    element.addEventListener(event, write);
  }
  return () => {
    if (!isHere() || location.hash === address) return;
    address = location.hash;
    for (const { read } of ties) read();
    onFollowed?.();
  };
}

/**
 * @param {string} name
 * @param {Control} control
 */
function tie(name, control) {
  if (control instanceof RangePicker) {
    return { element: control.element, event: "chosen", read: () => void (control.choice = rangeInAddress()), asQuery: () => rangeAsQuery(control.choice) };
  }
  if (control instanceof HTMLInputElement && control.type === "checkbox") {
    return { element: control, event: "change", read: () => void (control.checked = queryOf().get(name) === "1"), asQuery: () => ({ [name]: control.checked ? "1" : null }) };
  }
  const read = () => {
    const given = queryOf().get(name) ?? "";
    if (control instanceof HTMLInputElement) control.value = control.maxLength < 0 ? given : given.slice(0, control.maxLength);
    else if (control.length) control.selectedIndex = Math.max(0, [...control.options].findIndex(({ value }) => value === given));
    else control.add(new Option(given, given)); // Its page has yet to learn what there is to choose from.
  };
  return { element: control, event: control instanceof HTMLSelectElement ? "change" : "input", read, asQuery: () => ({ [name]: control.value || null }) };
}

/**
 * A link with what it takes along from here: everything within a cast or within Everyone, and else the range, if it is
 * to someone's page.
 * @param {string} link
 */
export function carried(link) {
  const [here, there] = [currentRoute(), routeOf(link)];
  const isWithin = there.cast ? there.cast === here.cast : there.page === "everyone" && here.page === "everyone";
  if (isWithin) return withQuery(placeOf(link), Object.fromEntries(queryOf()));
  return there.person || there.identity ? amended(link, rangeAsQuery(rangeInBrowserZone())) : link;
}

/** Only a report has a time zone of its own. */
function rangeInBrowserZone() {
  const [picker, zone] = [new RangePicker(() => {}), queryOf().get("zone") ?? BROWSER_ZONE];
  picker.choice = rangeInAddress();
  if (zone === BROWSER_ZONE || !isZone(zone) || !picker.dependsOnZone) return picker.choice;
  picker.zone = zone;
  const [from, to] = [picker.range.start, picker.range.end].map((time) => (time === null ? "" : wallTime(time, BROWSER_ZONE)));
  return { from, to };
}

/** Links are drawn before the filters are set, so each is completed when it is about to be used. An alert's is not. */
export function carryAlongLinks() {
  /** @param {Event} event */
  const complete = ({ target }) => {
    const anchor = target instanceof Element ? target.closest(":is(main, nav, .player) a[href^='#']") : null;
    if (anchor instanceof HTMLAnchorElement && anchor.hash) anchor.href = carried(anchor.hash);
  };
  for (const event of ["click", "auxclick", "contextmenu"]) addEventListener(event, complete, { capture: true });
}
