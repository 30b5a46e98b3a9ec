// Draws boxes and names over a video.

import { h, setText } from "../dom.js";
import { nameOf } from "../text.js";

/** @import { Boxed, BoxedTrack, Person, TimedPlace } from "../models" */

/** @typedef {BoxedTrack & { person: Person }} Path */

const ROUNDING_SECONDS = 0.001; // Of a track's times, which must not put the first frame after a cut before it.

/**
 * A track that goes on in another gets that one's first box, so that its box does not halt and then jump.
 * @param {Boxed} boxed
 * @returns {Path[]}
 */
function pathsOf({ person, tracks }) {
  return tracks.map((track) => {
    const sequel = tracks.find((each) => each !== track && each.appearance === track.appearance && each.start === track.end);
    return { ...track, person, boxes: [...track.boxes, ...(sequel?.boxes.slice(0, 1) ?? [])] };
  });
}

/**
 * Left, top, width and height, on the line between the boxes before and after the time.
 * @param {TimedPlace[]} boxes
 * @param {number} time
 */
function placeAt(boxes, time) {
  const passed = boxes.findLastIndex(([at]) => at <= time);
  const [[from, ...before], [to, ...after]] = [boxes[Math.max(passed, 0)], boxes[Math.min(passed + 1, boxes.length - 1)]];
  const share = to > from ? (time - from) / (to - from) : 0;
  return before.map((side, at) => side + share * (after[at] - side));
}

export class Overlay {
  /** The style sheet fits it to the picture, so a box is placed in fractions of it at any size. */
  #area = h("div.picture-area");
  /** @type {Path[]} */
  #paths = [];
  #subject = "";
  element = h("div.overlay", { "aria-hidden": "true" }, this.#area);

  /** @param {HTMLVideoElement} video */
  constructor(video) {
    video.addEventListener("resize", () => this.#area.style.setProperty("--shape", String(video.videoWidth / video.videoHeight)));
    // Only a popover can be drawn over an element that fills the screen.
    video.addEventListener("fullscreenchange", () => {
      this.element.popover = document.fullscreenElement === video ? "manual" : null;
      if (this.element.popover) this.element.showPopover();
    });
  }

  /**
   * @param {Boxed[]} people
   * @param {string} subject The id of the person who stands out.
   */
  show(people, subject) {
    [this.#paths, this.#subject] = [people.flatMap(pathsOf), subject];
  }

  /** @param {number | null} time On the stream's clock. */
  draw(time) {
    const now = (time ?? NaN) + ROUNDING_SECONDS;
    const visible = this.#paths.filter(({ start, end }) => start <= now && now < end);
    const elements = /** @type {HTMLCollectionOf<HTMLElement>} */ (this.#area.children);
    while (elements.length > visible.length) this.#area.lastElementChild?.remove();
    visible.forEach(({ person, boxes }, at) => {
      const box = elements[at] ?? this.#area.appendChild(h("div.box", h("span", { dir: "auto" })));
      const [left, top, width, height] = placeAt(boxes, now);
      for (const [side, share] of Object.entries({ left, top, width, height })) box.style.setProperty(side, `${100 * share}%`);
      box.classList.toggle("subject", person.id === this.#subject);
      // A name must stay within the picture.
      box.classList.toggle("low", top + height > 0.85);
      box.style.setProperty("--across", String(left / (1 - width || 1)));
      setText(box.children[0], nameOf(person));
    });
  }
}
