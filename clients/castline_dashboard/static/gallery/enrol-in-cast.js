// Enrols through one cast's watchlist, which is all that a token for some casts may write to.

import { castApi } from "../api.js";
import { asFace } from "../photos.js";
import { signature } from "../session.js";
import { nameOf } from "../text.js";
import { askAbout } from "./questions.js";

/** @import { Person, TrailEntry } from "../models" */

const LATEST_CORRECTIONS = 100;

/**
 * Resolves to the entry in the cast's trail, or to null if the analyst cancels.
 * @param {string} cast
 * @param {string} name
 * @param {File[]} files
 * @returns {Promise<TrailEntry | null>}
 */
export async function enrolInCast(cast, name, files) {
  const [api, faces] = [castApi(cast), await Promise.all(files.map(asFace))];
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-"); // `randomUUID` needs HTTPS.
  /** @param {object} more */
  const send = (more) => api.post("watchlist", { name, faces, ...more, by: signature() });
  return send({ id }).catch(async (/** @type {{ code?: string }} */ error) => {
    if (error.code !== "confirm") throw error;
    /** @type {{ corrections: TrailEntry[] }} */
    const { corrections } = await api.get("corrections", { limit: LATEST_CORRECTIONS });
    const inQuestion = corrections.find((entry) => entry.id === id)?.others[0];
    if (!inQuestion) throw error;
    /** @type {Person} */
    const known = await api.get(`people/${encodeURIComponent(inQuestion)}`);
    const answer = await askAbout({ name, photo: files[0], knownName: nameOf(known), knownPicture: known.thumbnail });
    return answer ? send(answer === "same" ? { person: known.id } : { force: true }) : null;
  });
}
