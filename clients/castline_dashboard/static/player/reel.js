// The appearances that the player steps through: those of one person or identity, under the filters of their page.

import { castApi } from "../api.js";
import { directoryGet, identityRoute } from "../directory/api.js";

/** @import { CastAppearance, CastAppearances } from "../models" */

/**
 * @typedef {{ start?: number | null, end?: number | null, [name: string]: unknown }} Filters
 * @typedef {(time: number) => Promise<CastAppearance[]>} Reel Gives those that end around a time, the latest first.
 */

const EACH_SIDE = 10;

/**
 * @param {string} cast
 * @param {string} person
 * @param {Filters} filters
 */
export function personReel(cast, person, filters = {}) {
  return reel(filters, async (query) => {
    /** @type {CastAppearances} */
    const page = await castApi(cast).get(`people/${encodeURIComponent(person)}/appearances`, query);
    return { ...page, appearances: page.appearances.map((each) => ({ ...each, cast, person })) };
  });
}

/**
 * @param {string} identity
 * @param {Filters} filters
 */
export const identityReel = (identity, filters) => reel(filters, (query) => directoryGet(identityRoute(identity, "appearances"), query));

/**
 * The API pages from the latest, so the count of those that end after a time is that time's offset.
 * @param {Filters} filters
 * @param {(query: Filters) => Promise<CastAppearances>} fetchPage
 * @returns {Reel}
 */
function reel(filters, fetchPage) {
  return async (time) => {
    const start = Math.min(Math.max(time, filters.start ?? -Infinity), filters.end ?? Infinity);
    const { total } = await fetchPage({ ...filters, start, limit: 1 });
    return (await fetchPage({ ...filters, offset: Math.max(0, total - EACH_SIDE), limit: 2 * EACH_SIDE })).appearances;
  };
}

/**
 * @param {CastAppearance} one
 * @param {CastAppearance} other
 */
export const isSame = (one, other) => one.id === other.id && one.cast === other.cast;

/**
 * An appearance as it is now, and its neighbours. It has those even after a correction has taken it off the reel.
 * @param {Reel} around
 * @param {CastAppearance} appearance
 * @returns {Promise<{ now: CastAppearance, previous?: CastAppearance, next?: CastAppearance }>}
 */
export async function placeIn(around, appearance) {
  const near = await around(appearance.end);
  const at = near.findIndex((each) => isSame(each, appearance));
  if (at >= 0) return { now: near[at], previous: near[at + 1], next: near[at - 1] };
  const later = near.filter((each) => each.end > appearance.end).length;
  return { now: appearance, previous: near[later], next: near[later - 1] };
}

/**
 * In seconds, and 0 within it.
 * @param {CastAppearance} appearance
 * @param {number} time
 */
export const distance = ({ start, end }, time) => Math.max(start - time, time - end, 0);

/**
 * Of two that touch at the time, the later.
 * @param {Reel} around
 * @param {number} time
 */
export const nearestIn = async (around, time) => (await around(time)).toSorted((a, b) => distance(a, time) - distance(b, time)).at(0);
