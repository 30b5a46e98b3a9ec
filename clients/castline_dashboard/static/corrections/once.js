// Makes one correction of any number of presses.

const DOUBLE_CLICK_MS = 500;
const SAME_SPOT_PIXELS = 4;
const ANSWER_KEPT_MS = 2000;
const ACTING = ":is(.write, dialog:modal, .toast) button, button.write";
const NO_CLICK = { timeStamp: -Infinity, x: 0, y: 0 };

let lastClick = NO_CLICK;

/** @param {Event} event */
function swallow(event) {
  if (!(event.target instanceof Element && event.target.closest(ACTING))) return;
  event.preventDefault();
  event.stopPropagation();
}

// By the second click of a double click, Hide may have become Show again, or a dialog may have opened under the pointer.
addEventListener(
  "click",
  (event) => {
    if (!event.isTrusted || !(event.target instanceof Element)) return;
    const { x, y } = event.detail ? event : event.target.getBoundingClientRect(); // A key press has no place of its own.
    const isNear = Math.hypot(x - lastClick.x, y - lastClick.y) <= SAME_SPOT_PIXELS; // Not every browser counts taps.
    if (event.detail > 1 || (isNear && event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS)) swallow(event);
    lastClick = { timeStamp: event.timeStamp, x, y };
  },
  { capture: true },
);

addEventListener("input", () => (lastClick = NO_CLICK)); // With new input, the next press is meant.

addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), { capture: true });

/** @type {Set<string>} */
const underWay = new Set();
let lastDone = { key: "", at: -Infinity };

/**
 * Resolves to null, and does nothing, if the same is under way or has just been done.
 * @template T
 * @param {unknown} what
 * @param {() => Promise<T | null>} work It resolves to null if it did not go through.
 */
export async function once(what, work) {
  const key = JSON.stringify(what);
  if (underWay.has(key) || (key === lastDone.key && performance.now() - lastDone.at < ANSWER_KEPT_MS)) return null;
  underWay.add(key);
  const result = await work().finally(() => underWay.delete(key));
  if (result) lastDone = { key, at: performance.now() };
  return result;
}
