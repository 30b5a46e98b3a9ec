// The panel that shows a moment. It lies beside the pages, so that they stay in use and their refresh leaves it alone.

import { castApi, inWords } from "../api.js";
import { named } from "../bidi.js";
import { toast } from "../dialogs.js";
import { channelName } from "../directory/views.js";
import { button, h, setText } from "../dom.js";
import { personLink } from "../routes.js";
import { howSure, isUnixTime, moment, nameOf, preciseDuration } from "../text.js";
import { lineup } from "./lineup.js";
import { markShown, movePlayhead } from "./playhead.js";
import { distance, nearestIn, placeIn } from "./reel.js";
import { Screen } from "./screen.js";

/** @import { Boxed, Boxes, CastAppearance, Person, ShownAppearance, Stretch } from "../models" */
/** @import { Reel } from "./reel.js" */

/**
 * @typedef {object} Showing
 * @property {Reel} reel
 * @property {CastAppearance} appearance
 * @property {Stretch} stretch What was asked of the server.
 * @property {Boxed[]} people
 * @property {Person} [person]
 * @property {CastAppearance} [previous]
 * @property {CastAppearance} [next]
 */

const LEAD_IN_SECONDS = 1.5;
const LEAD_OUT_SECONDS = 1;
const ROUGHLY_SECONDS = 0.25; // A clip ends on a whole frame.
const STRETCH_SECONDS = 30; // Half of what the server allows, which halves the wait for a long appearance.
const REFRESH_MS = 5000;

/** @type {Showing | null} */
let showing = null;
let choices = 0; // A slow answer must not overrule a later click.

const screen = new Screen(draw, drawPlayhead);
const people = lineup((time) => showing && screen.seek(time - showing.stretch.start));
const [name, facts] = [Object.assign(named("", "a"), { href: "" }), h("p.muted")];
const previous = button("Previous", () => showing?.previous && showAppearance(showing.reel, showing.previous));
const next = button("Next", () => showing?.next && showAppearance(showing.reel, showing.next));
const playOn = button("Play on", showSequel);
const [clipFile, frameFile] = [h("a.button", { "aria-label": "Download MP4" }, "MP4"), h("a.button", { "aria-label": "Download frame" }, "Frame")];
const downloads = h("div.downloads", h("span.muted", "Download"), clipFile, frameFile);
const panel = h(
  "dialog.player",
  { "aria-label": "Player" },
  h("header", h("div.words", h("h2", name), facts), Object.assign(button("Close", close), { autofocus: true })),
  screen.element,
  h("div.toolbar", previous, next, playOn, downloads),
  people,
);
[previous.ariaLabel, next.ariaLabel] = ["Previous appearance", "Next appearance"];
document.body.append(panel);

addEventListener("keydown", ({ key }) => key === "Escape" && !document.querySelector(":modal") && close());
addEventListener("castline:wake", refresh);
setInterval(() => document.hidden || refresh(), REFRESH_MS);

/**
 * @param {Reel} reel
 * @param {CastAppearance} appearance
 */
export function showAppearance(reel, appearance) {
  const earliest = Math.min(appearance.start, 0); // A file has nothing before 0.
  show(reel, appearance, Math.max(appearance.start - LEAD_IN_SECONDS, earliest), appearance.end + LEAD_OUT_SECONDS);
}

/**
 * Plays from a time, on the stream of the nearest appearance. Where there is no video, it shows that appearance.
 * @param {Reel} reel
 * @param {number} time
 * @param {number} slack A time within so many seconds of an appearance's start, or just past its end, means the appearance.
 */
export async function showTime(reel, time, slack) {
  const choice = ++choices;
  try {
    const nearest = await nearestIn(reel, time);
    if (choice !== choices) return;
    if (!nearest) return toast("No appearance of theirs is left to show.");
    const meansAll = Math.abs(time - nearest.start) <= slack || (time >= nearest.end && distance(nearest, time) <= slack);
    if (meansAll || !nearest.clip) showAppearance(reel, nearest);
    else show(reel, nearest, time);
  } catch (error) {
    toast(inWords(error), { kind: ".fault" });
  }
}

function showSequel() {
  if (!showing || !hasSequel(showing)) return;
  const { reel, appearance } = showing;
  show(reel, appearance, playedStretch(showing).end, outlastsClip(showing) ? appearance.end + LEAD_OUT_SECONDS : Infinity);
}

/**
 * @param {Reel} reel
 * @param {CastAppearance} appearance
 * @param {number} from
 */
function show(reel, appearance, from, until = Infinity) {
  const { cast, stream } = appearance;
  const [start, end] = [from, Math.min(until, from + STRETCH_SECONDS)].map((time) => Number(time.toFixed(3)));
  const isSamePerson = showing?.appearance.cast === cast && showing.appearance.person === appearance.person;
  choices++;
  showing = { reel, appearance, stretch: { stream, start, end }, people: [], person: isSamePerson ? showing?.person : undefined };
  screen.show(appearance, appearance.clip && castApi(cast).url("clip", showing.stretch));
  markShown(appearance);
  if (!panel.open) {
    const opener = document.activeElement?.closest("[data-appearance]");
    panel.show();
    opener?.scrollIntoView({ block: "nearest" }); // The page has made room, and so has moved.
  }
  refresh();
}

function close() {
  choices++;
  showing = null;
  screen.clear();
  markShown(null);
  movePlayhead(null);
  panel.close();
}

/** Names change, and a live appearance grows. The clip itself is left alone. */
async function refresh() {
  const asked = showing;
  if (!asked) return;
  const { reel, appearance, stretch } = asked;
  const api = castApi(appearance.cast);
  try {
    /** @type {[Person, Boxes | null, Awaited<ReturnType<typeof placeIn>>]} */
    const [person, boxes, place] = await Promise.all([
      api.get(`people/${encodeURIComponent(appearance.person)}`),
      appearance.clip ? api.get("boxes", stretch) : null,
      placeIn(reel, appearance),
    ]);
    const wanted = boxes?.people.filter((each) => !each.person.hidden || each.person.id === person.id) ?? [];
    Object.assign(asked, { person, people: wanted, appearance: place.now, previous: place.previous, next: place.next });
    draw();
  } catch (error) {
    // They were erased, or the analyst has signed out. The page itself tells of any other failure.
    const { code = "" } = /** @type {{ code?: string }} */ (error);
    if (showing === asked && ["not_found", "unauthorized", "forbidden"].includes(code)) close();
  }
}

/** @param {Showing} shown */
function playedStretch({ stretch }) {
  return { ...stretch, end: Math.min(stretch.end, stretch.start + (screen.length || Infinity)) };
}

/** @param {Showing} shown */
function outlastsClip(shown) {
  const { end } = playedStretch(shown);
  return shown.appearance.start < end && end < shown.appearance.end - ROUGHLY_SECONDS;
}

/**
 * A clip that is shorter than was asked for has met the end of the video, which goes on only if the appearance does.
 * @param {Showing} shown
 */
const hasSequel = (shown) => screen.length > 0 && (outlastsClip(shown) || shown.stretch.end - playedStretch(shown).end < ROUGHLY_SECONDS);

function draw() {
  if (!showing) return;
  const { appearance, person } = showing;
  const [stretch, subject] = [playedStretch(showing), person?.id ?? appearance.person];
  const isTheirs = stretch.start < appearance.end && appearance.start < showing.stretch.end;
  name.href = personLink(appearance.cast, subject);
  name.show(person ? nameOf(person) : "…");
  setText(facts, [channelName(appearance), ...(isTheirs ? factsOf(appearance) : [`from ${moment(stretch.start)}`])].join(" · "));
  offer(previous, Boolean(showing.previous));
  offer(next, Boolean(showing.next));
  offer(playOn, hasSequel(showing));
  playOn.hidden = !appearance.clip;
  playOn.classList.toggle("primary", outlastsClip(showing));
  offerFile(clipFile, screen.file, `${fileName(appearance.stream, stretch.start)}.mp4`);
  offerFile(frameFile, screen.frame, `${fileName(appearance.stream, appearance.frame_time ?? appearance.start)}.jpg`);
  downloads.hidden = clipFile.hidden && frameFile.hidden;
  people.hidden = !screen.file;
  people.show({ cast: appearance.cast, ...stretch }, showing.people, subject);
  screen.overlay.show(showing.people, subject);
  drawPlayhead();
}

function drawPlayhead() {
  if (!showing) return;
  const { cast, stream, frame_time, start } = showing.appearance;
  const time = screen.time === null ? null : showing.stretch.start + screen.time;
  screen.overlay.draw(time);
  movePlayhead({ cast, stream, time: time ?? (showing.appearance.clip ? showing.stretch.start : (frame_time ?? start)) });
}

/** @param {ShownAppearance} appearance */
const factsOf = ({ start, end, confidence, zone }) => [moment(start, zone), preciseDuration(end - start), ...(confidence === null ? [] : [howSure(confidence)])];

/**
 * Not `disabled`, which would take the focus from someone who is stepping by keyboard.
 * @param {HTMLButtonElement} control
 * @param {boolean} isOffered
 */
const offer = (control, isOffered) => (control.ariaDisabled = String(!isOffered));

/**
 * @param {HTMLAnchorElement} anchor
 * @param {string | null} url
 * @param {string} download
 */
const offerFile = (anchor, url, download) => Object.assign(anchor, { hidden: !url, href: url ?? "", download });

/**
 * "news 2026-03-01T201500Z" for a feed, and "tape 754s" for a file.
 * @param {string} stream
 * @param {number} time
 */
function fileName(stream, time) {
  return `${stream} ${isUnixTime(time) ? new Date(1000 * time).toISOString().replace(/:|\.\d+/g, "") : `${Math.floor(time)}s`}`;
}
