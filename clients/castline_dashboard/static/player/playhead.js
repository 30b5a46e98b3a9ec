// Where the player is, and the parts of a page that show it: timeline strips, and the tile of the appearance.

import { strip } from "../faces.js";

/** @import { CastAppearance } from "../models" */

/** @typedef {{ cast: string, stream: string, time: number }} Position */

const SLACK_PIXELS = 4;

/** @type {Position | null} */
let position = null;
let shownKey = "";
/** @type {WeakMap<Element, () => void>} */
const drawers = new WeakMap();

/** @param {Position | null} now */
export function movePlayhead(now) {
  position = now;
  for (const each of document.querySelectorAll(".strip.playable")) drawers.get(each)?.();
}

/**
 * A strip that has the playhead while its channel plays. Without a `stream` it is of the whole cast.
 * @param {{ cast: string, stream?: string }} channel
 * @param {(time: number, slack: number) => void} onPick `slack` is how many seconds the pointer may have missed by.
 */
export function playableStrip({ cast, stream }, onPick) {
  const element = strip();
  const showSpans = element.show;
  let [start, length] = [0, 0];

  function drawPlayhead() {
    const now = position?.cast === cast && (stream ?? position.stream) === position.stream ? position.time : NaN;
    const share = (now - start) / length;
    element.classList.toggle("playing", share >= 0 && share <= 1);
    element.style.setProperty("--playhead", String(share));
  }

  /** @type {(timeline: import("../models").Timeline, id: string) => void} */
  const show = (timeline, id) => {
    [start, length] = [timeline.start, timeline.end - timeline.start];
    showSpans(timeline, id);
    drawPlayhead();
  };
  element.onclick = ({ clientX }) => {
    const { left, width } = element.getBoundingClientRect();
    onPick(start + (length * (clientX - left)) / width, (length * SLACK_PIXELS) / width);
  };
  element.classList.add("playable");
  element.title = "Play from here";
  drawers.set(element, drawPlayhead);
  return Object.assign(element, { show });
}

/** @param {CastAppearance} appearance */
const keyOf = ({ cast, id }) => JSON.stringify([cast, id]);

/** @param {Element} tile */
const mark = (tile) => tile.setAttribute("aria-current", String(tile.getAttribute("data-appearance") === shownKey));

/** @param {CastAppearance | null} appearance */
export function markShown(appearance) {
  shownKey = appearance ? keyOf(appearance) : "";
  document.querySelectorAll("[data-appearance]").forEach(mark);
}

/**
 * @param {Element} tile
 * @param {CastAppearance} appearance
 */
export function markWhileShown(tile, appearance) {
  tile.setAttribute("data-appearance", keyOf(appearance));
  mark(tile);
}
