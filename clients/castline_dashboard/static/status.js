// The word in the masthead on whether the page is current, and the banner that says why it is not.

import { ApiError, inWords, silenceMs } from "./api.js";
import { byId, h, redraw, setText } from "./dom.js";

/**
 * @import { Stream } from "./models"
 * @typedef {{ status: keyof typeof WORDS, banner?: string, detail?: string }} Standing
 */

const WORDS = {
  connecting: "Connecting",
  live: "Live",
  finished: "Finished",
  idle: "No video",
  out: "Signed out",
  refused: "Not current",
  silent: "Not answering",
  lost: "Offline",
  away: "Archive away",
};
const CATCHING_UP = "This page will catch up by itself.";
const LONGEST_SILENCE_MS = 3000;
const LONGEST_REFRESH_MS = 10_000; // The gateway may answer some questions and hang on the page's own.
const CHECK_MS = 250;

const [word, banner] = ["status", "lost"].map(byId);
/** @type {Standing} */
let standing = { status: "connecting" };
let refreshingSince = Infinity;

/**
 * @param {Stream[]} streams Those that the page is about.
 * @returns {Standing}
 */
export function standingOf(streams) {
  if (streams.some((stream) => stream.live)) return { status: "live" };
  return { status: streams.length && streams.every((stream) => stream.ended) ? "finished" : "idle" };
}

/**
 * @param {unknown} error
 * @returns {Standing}
 */
export function standingAfter(error) {
  if (!(error instanceof ApiError)) return { status: "lost", banner: `Connection lost. ${CATCHING_UP}` };
  if (error.code === "invalid") return { status: "refused", banner: "Castline cannot answer this. Change the filters or the address.", detail: inWords(error) };
  if (error.code !== "unavailable") return { status: "lost", banner: `${inWords(error)} ${CATCHING_UP}` };
  return { status: "away", banner: `The archive's database is away, so nothing here is current. ${CATCHING_UP}`, detail: inWords(error) };
}

/** @param {Promise<Standing | undefined>} refresh It gives none if it was given up for another page. */
export async function showStatusOf(refresh) {
  refreshingSince = performance.now();
  standing = (await refresh) ?? standing;
  refreshingSince = Infinity;
  draw();
}

function draw() {
  const isSilent = silenceMs() > LONGEST_SILENCE_MS || performance.now() - refreshingSince > LONGEST_REFRESH_MS;
  /** @type {Standing} */
  const now = isSilent && !standing.banner ? { status: "silent", banner: `Castline is not answering, so nothing here is current. ${CATCHING_UP}` } : standing;
  document.body.dataset.status = now.status;
  document.body.classList.toggle("outdated", Boolean(now.banner));
  setText(word, WORDS[now.status]);
  banner.hidden = !now.banner;
  redraw(banner, now, () => [now.banner, now.detail && " ", now.detail && h("small", now.detail)]);
}

// A frozen service refuses nothing, so only the clock can tell.
setInterval(draw, CHECK_MS);
