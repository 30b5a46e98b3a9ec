// Who is on screen now in some streams: as many faces as fit in one row, and a count of the others.

import { button, h, setText } from "./dom.js";
import { chip } from "./faces.js";
import { LiveList } from "./list.js";
import { counted, isUnixTime, moment, onAirIn } from "./text.js";

/** @import { Person, Stream } from "./models" */

const [LEAST_REM_EACH, ROOMY_REM_EACH] = [4.2, 13];

/**
 * A file that has not been called finished may have broken off, or have come as bare shots, and neither is an outage.
 * @param {Stream} stream
 */
export function stateOf({ live, ended, position }) {
  if (live) return "Live";
  if (isUnixTime(position)) return ended ? "Stopped" : "Stalled";
  return ended ? "Finished" : "Stopped";
}

/** @param {string} cast */
export function onAirRow(cast) {
  const [people, uncounted, nobody] = [h("div.chips"), h("span.others"), h("p.nobody")];
  const chips = new LiveList(people, (/** @type {Person} */ person) => chip(cast, person));
  chips.slides = false; // At a cut, a newcomer would slide in from behind whoever has just left.
  const unfolder = button("", () => {
    element.classList.toggle("unfolded");
    chips.letGo();
    draw();
  }, ".others");
  const element = h("div.on-air-row", people, unfolder, uncounted, nobody);
  /** @type {Stream[]} */
  let streams = [];

  function draw() {
    const known = onAirIn(streams);
    const unlisted = sum(streams.map((stream) => stream.unlisted_on_air));
    const unknown = unlisted + sum(streams.map((stream) => stream.on_air_total - stream.on_air.length));
    const width = element.clientWidth / Number.parseFloat(getComputedStyle(document.documentElement).fontSize) || Infinity;
    const [places, needed] = [Math.max(2, Math.floor(width / LEAST_REM_EACH)), known.length + Math.sign(unknown)];
    const isUnfolded = element.classList.toggle("unfolded", needed > places && element.classList.contains("unfolded"));
    const shown = needed <= places || isUnfolded ? known : known.slice(0, places - 1);
    chips.show(shown);
    element.classList.toggle("crowded", needed * ROOMY_REM_EACH > width);
    [people.hidden, nobody.hidden, unfolder.hidden] = [!known.length, known.length > 0, needed <= places];
    uncounted.hidden = !unknown || !known.length || shown.length < known.length;
    unfolder.ariaExpanded = String(isUnfolded);
    setText(unfolder, isUnfolded ? "Fewer" : `+${known.length - shown.length + unknown} more`);
    setText(uncounted, `+${unknown} ${unknown === unlisted ? "not listed" : "more"}`);
    setText(nobody, unlisted ? `${counted(unlisted, "face")} on screen, not listed yet` : whyNobody(streams));
  }

  new ResizeObserver(() => requestAnimationFrame(draw)).observe(element);
  /** @param {Stream[]} now */
  const fill = (now) => {
    streams = now;
    draw();
  };
  return Object.assign(element, { fill });
}

/** @param {number[]} counts */
const sum = (counts) => counts.reduce((total, count) => total + count, 0);

/** @param {Stream[]} streams */
function whyNobody(streams) {
  const states = streams.map(stateOf);
  if (states.includes("Live")) return "Nobody on screen";
  if (!states.length) return "No video yet";
  if (states.every((state) => state === "Finished")) return "The video has finished";
  return `No video since ${moment(Math.max(...streams.map((stream) => stream.heard_at)))}`;
}
