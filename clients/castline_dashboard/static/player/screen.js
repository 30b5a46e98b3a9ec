// The player's picture: a clip, or else the frame, or else the thumbnail, with a line that says why.

import { fetchAnswer, inWords } from "../api.js";
import { button, h, redraw } from "../dom.js";
import { face } from "../faces.js";
import { moment } from "../text.js";
import { Overlay } from "./overlay.js";

/** @import { CastAppearance } from "../models" */

const SIMULATED = "These people are made up, so there is no video of them.";
const NO_VIDEO = "No video is kept of this moment. Clips come from a watched file, or from a feed whose source has record_days.";
const NO_FRAME = "No frame is kept of it: frames go when their faces age out, and not every worker sends them.";
const BAD_FRAME = "Its frame could not be loaded.";
const UNPLAYABLE = "This browser cannot play the clip. Download it, or use a browser that plays H.264.";

export class Screen {
  #video = h("video", { controls: true, playsInline: true, disablePictureInPicture: true, controlsList: "nodownload" });
  #frame = h("img.frame");
  #thumbnail = face();
  #note = h("p.note", { "aria-live": "polite" });
  #making = h("p.making", h("progress"), "Making the clip…");
  /** @type {CastAppearance | null} */
  #appearance = null;
  #request = new AbortController();
  #onChange;
  #hasBadFrame = false;
  #fault = "";
  /** @type {HTMLElement | null} */
  #retry = null;
  overlay = new Overlay(this.#video);
  element = h("div.screen", h("div.stage", this.#video, this.#frame, this.#thumbnail, this.overlay.element, this.#making), this.#note);
  /** The address of the clip in this browser's memory, once it is there. */
  file = "";
  /** @type {number | null} Seconds into the clip of the picture on show, or null while that is the poster. */
  time = null;

  /**
   * @param {() => void} onChange It is called when `file`, `frame` or `length` may have changed.
   * @param {() => void} onPicture And this when `time` has.
   */
  constructor(onChange, onPicture) {
    const video = this.#video;
    this.#onChange = onChange;
    /** @param {number} time */
    const shown = (time) => {
      this.time = time;
      onPicture();
    };
    /** @type {VideoFrameRequestCallback} The frame's own time, unlike `currentTime`, keeps a box from outlasting a cut. */
    const eachFrame = (_, { mediaTime }) => {
      if (this.time !== null) shown(mediaTime);
      video.requestVideoFrameCallback(eachFrame);
    };
    video.requestVideoFrameCallback(eachFrame);
    video.onplaying = video.onseeking = () => shown(video.currentTime);
    video.ondurationchange = onChange;
    video.onerror = () => this.#fail(UNPLAYABLE);
    this.#frame.onerror = () => {
      this.#hasBadFrame = true;
      this.#draw();
    };
  }

  /** In seconds, or NaN until it is known. At the edge of a recording it is less than was asked for. */
  get length() {
    return this.#video.duration;
  }

  get frame() {
    return this.#hasBadFrame ? null : (this.#appearance?.frame ?? null);
  }

  /**
   * The clip is fetched whole, since a <video> would hide the server's reason for a refusal.
   * @param {CastAppearance} appearance
   * @param {string | null} clip
   */
  async show(appearance, clip) {
    this.clear();
    const { signal } = (this.#request = new AbortController());
    this.#appearance = appearance;
    if (appearance.frame) this.#video.poster = this.#frame.src = appearance.frame;
    if (!clip) return this.#fail(NO_VIDEO);
    this.#draw();
    try {
      const file = await (await fetchAnswer(clip, { signal })).blob();
      signal.throwIfAborted();
      this.#video.src = this.file = URL.createObjectURL(file);
      this.#draw();
      this.#video.play().catch(() => {}); // A browser that allows no sound yet shows the poster and its own button.
    } catch (error) {
      if (!signal.aborted) this.#fail(inWords(error), button("Try again", () => this.show(appearance, clip)));
    }
  }

  /** @param {number} time Seconds into the clip. */
  seek(time) {
    if (this.file) this.#video.currentTime = time;
  }

  /** Stops the sound and the request, and lets go of the pictures. */
  clear() {
    this.#request.abort();
    for (const source of ["src", "poster"]) this.#video.removeAttribute(source);
    this.#video.load();
    this.#frame.removeAttribute("src");
    this.#thumbnail.show(null);
    URL.revokeObjectURL(this.file);
    [this.file, this.time, this.#appearance, this.#fault, this.#retry, this.#hasBadFrame] = ["", null, null, "", null, false];
  }

  /**
   * @param {string} fault Why there is no video.
   * @param {HTMLElement | null} retry
   */
  #fail(fault, retry = null) {
    [this.#fault, this.#retry] = [fault, retry];
    this.#draw();
  }

  #draw() {
    if (!this.#appearance) return;
    const { frame_time, start, thumbnail } = this.#appearance;
    const [fault, frameTime] = [this.#fault, moment(frame_time ?? start)];
    const onShow = !fault && this.file ? this.#video : this.frame ? this.#frame : this.#thumbnail;
    for (const each of [this.#video, this.#frame, this.#thumbnail]) each.hidden = each !== onShow;
    this.#making.hidden = Boolean(fault || this.file);
    this.#frame.alt = `The frame at ${frameTime}`;
    this.#thumbnail.show(onShow === this.#thumbnail ? thumbnail : null);
    const instead = this.frame ? `This is the frame at ${frameTime}.` : this.#hasBadFrame ? BAD_FRAME : NO_FRAME;
    const words = fault && (document.getElementById("simulated")?.hidden ? `${fault} ${instead}` : SIMULATED);
    redraw(this.#note, words, () => words && [h("span", words), this.#retry]);
    this.#onChange();
  }
}
