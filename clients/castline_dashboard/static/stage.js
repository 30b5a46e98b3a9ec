// Puts a page on show. Back and Forward bring a page back as it was left: how much it listed, its scroll and its focus.

import { noteAddress } from "./list.js";
import { placeOf } from "./routes.js";

/**
 * @typedef {{ element: HTMLElement, slow?: boolean, refresh?(subject: any): Promise<any> }} Page
 * @typedef {{ key: string, page: Page, scroll: number, focus: Element | null }} Visit A page at one step of the history.
 */

const REMEMBERED = 10;

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {Map<number, Visit>} The latest last. */
const visits = new Map();
/** @type {Visit | null} */
let shown = null;
/** @type {Map<number, number>} By step. Of the visits before a reload, only the scroll is left. */
const earlierScrolls = new Map(JSON.parse(sessionStorage.scrolls ?? "[]"));

history.scrollRestoration = "manual";

addEventListener("pagehide", () => {
  if (shown) shown.scroll = scrollY;
  const scrolls = [...visits].map(([step, { scroll }]) => [step, scroll]);
  sessionStorage.scrolls = JSON.stringify([...earlierScrolls, ...scrolls].slice(-2 * REMEMBERED));
});

export const isSlowPageShown = () => shown?.page.slow ?? false;

/** Tells the present step of the history from all others, even those with the same address. */
export function currentStep() {
  if (!history.state) history.replaceState({ step: Math.random() }, "");
  return /** @type {number} */ (history.state.step);
}

/**
 * Refreshes the page that `key` names. A new one is filled before it is shown, so that it never flashes empty.
 * @param {string} key
 * @param {() => Page} build
 * @param {unknown} [subject] What its `refresh` is given.
 */
export async function show(key, build, subject) {
  const step = currentStep();
  const past = visits.get(step);
  const scroll = earlierScrolls.get(step) ?? 0;
  const visit = past?.key === key ? past : { key, page: shown?.key === key ? shown.page : build(), scroll, focus: null };
  const enterUnlessLeft = () => step === currentStep() && visit !== shown && enter(step, visit);
  noteAddress();
  const result = await visit.page.refresh?.(subject).catch((error) => {
    if (error.code === "invalid") enterUnlessLeft(); // Only with its controls can the question be put right.
    throw error;
  });
  enterUnlessLeft();
  return result;
}

/**
 * @param {number} step
 * @param {Visit} visit
 */
function enter(step, visit) {
  const left = shown;
  if (left) [left.scroll, left.focus] = [scrollY, document.activeElement];
  shown = visit;
  earlierScrolls.delete(step);
  visits.delete(step);
  visits.set(step, visit);
  for (const old of [...visits.keys()].slice(0, -REMEMBERED)) visits.delete(old);
  if (visit.page.element === left?.page.element) return;
  main.replaceChildren(visit.page.element);
  if (left && !main.querySelector("[autofocus]")) (successorOf(visit.focus) ?? main).focus({ preventScroll: true });
  scrollTo(0, visit.scroll);
}

/**
 * The element itself, or the link that has been drawn in its place.
 * @param {Element | null} element
 */
function successorOf(element) {
  if (element instanceof HTMLElement && element.isConnected && element !== document.body) return element;
  if (!(element instanceof HTMLAnchorElement)) return null;
  return [...document.querySelectorAll("a")].findLast((each) => placeOf(each.hash) === placeOf(element.hash) && each.checkVisibility());
}
