// The routes that are about all casts at once.

import { request, withQuery } from "../api.js";

/** @import { Cast, Identity, Person } from "../models" */

const CASTS_FRESH_MS = 5000;

/**
 * @param {string} route
 * @param {object} [query]
 */
export const directoryGet = (route, query) => request("GET", withQuery(`/v1/${route}`, query));

/**
 * @param {string} route
 * @param {object} body
 * @param {object} [query]
 */
export const directoryPost = (route, body, query) => request("POST", withQuery(`/v1/${route}`, query), body);

/** @param {string[]} parts The identity's id, and then what is wanted of it. */
export const identityRoute = (...parts) => ["identities", ...parts.map(encodeURIComponent)].join("/");

/**
 * The id of an identity that was merged away gives its successor.
 * @param {string} id
 * @returns {Promise<Identity>}
 */
export const getIdentity = (id) => directoryGet(identityRoute(id));

/** @type {(person: Person) => Promise<Identity | null>} */
export const identityOf = async (person) => (person.identity ? getIdentity(person.identity).catch(orNull) : null);

/**
 * For `catch`: what is gone becomes null.
 * @param {{ code?: string }} error
 */
export function orNull(error) {
  if (error.code !== "not_found") throw error;
  return null;
}

/** @type {{ casts: Cast[], at: number } | null} */
let listing = null;

/** The casts as they lately were. The list of hundreds of channels is too costly to fetch at every refresh. */
export async function recentCasts() {
  if (!listing || performance.now() - listing.at > CASTS_FRESH_MS) {
    listing = { casts: (await directoryGet("casts")).casts, at: performance.now() };
  }
  return listing.casts;
}

export function forgetCasts() {
  listing = null;
}
