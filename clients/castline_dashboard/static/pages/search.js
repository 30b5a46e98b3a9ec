// Search by photo, with a result for each face in it.

import { inWords } from "../api.js";
import { directoryPost, getIdentity, orNull } from "../directory/api.js";
import { identityChip } from "../directory/views.js";
import { h, redraw, setText } from "../dom.js";
import { MAX_PHOTO_BYTES, asFace, decode, photoInput, preview } from "../photos.js";
import { counted, howSure } from "../text.js";

/** @import { Identity, IdentityMatch, SearchedFace } from "../models" */

const MATCHES_PER_FACE = 5;

export function searchPage() {
  const [input, nearMisses] = [photoInput(), h("input", { type: "checkbox" })];
  const [status, results] = [h("p.muted", { "aria-live": "polite" }), h("ol.rows.results")];
  /** @type {ReturnType<typeof resultOf>[]} */
  let shown = [];
  let searches = 0;

  async function search() {
    const [file, number] = [input.files?.[0], ++searches];
    shown = [];
    results.replaceChildren();
    say(file ? "Searching…" : "");
    if (!file) return;
    if (file.size > MAX_PHOTO_BYTES) return say(`The photo is over ${MAX_PHOTO_BYTES >> 20} MiB. Choose a smaller one.`, true);
    try {
      const asked = { ...(await asFace(file)), limit: MATCHES_PER_FACE, near_misses: nearMisses.checked };
      /** @type {[{ faces: SearchedFace[] }, ImageBitmap | null]} */
      const [{ faces }, photo] = await Promise.all([directoryPost("search", asked), decode(file)]);
      if (number !== searches) return;
      shown = faces.map((face) => resultOf(face, photo));
      photo?.close();
      results.replaceChildren(...shown.map(({ element }) => element));
      say(faces.length ? `${counted(faces.length, "face")} in the photo.` : "No face was found in the photo.");
    } catch (error) {
      if (number === searches) say(inWords(error), true);
    }
  }

  /** @param {string} text */
  function say(text, isFault = false) {
    setText(status, text);
    status.className = isFault ? "fault" : "muted";
  }

  input.onchange = nearMisses.onchange = search;
  const form = h("section.panel", h("label.field", "A photo of one person or of a group", input), h("label.check", nearMisses, "Show near misses"), status);
  return {
    element: h("div", h("div.heading", h("h1", "Search by photo")), form, results),
    slow: true,
    /** Looks up those who were found, and not the photo again, so that whoever is erased leaves the results. */
    async refresh() {
      const rows = shown;
      const ids = new Set(rows.flatMap((row) => row.ids));
      const now = new Map(await Promise.all(Array.from(ids, async (id) => /** @type {const} */ ([id, await getIdentity(id).catch(orNull)]))));
      for (const row of rows) row.fill(({ id }) => now.get(id) ?? null);
    },
  };
}

/**
 * @param {SearchedFace} face
 * @param {ImageBitmap | null} photo
 */
function resultOf(face, photo) {
  const found = h("div.found");
  /** @param {(identity: Identity) => Identity | null} current */
  const fill = (current) => {
    const [matches, misses] = [face.matches, face.near_misses].map((each) => remaining(each, current));
    redraw(found, [matches, misses], () => [
      matches.length ? h("div.chips.wrap.matches", matches.map(chipOf)) : h("p.no-match", "No match"),
      misses.length > 0 && h("div.near-misses", h("h2", "Near misses, probably someone else"), h("div.chips.wrap", misses.map(chipOf))),
    ]);
  };
  fill((identity) => identity);
  const ids = [...face.matches, ...face.near_misses].map(({ identity }) => identity.id);
  return { element: h("li", preview(photo, face.box), found), ids, fill };
}

/**
 * Those who still exist, as they are now. Two who have been linked since count once.
 * @param {IdentityMatch[]} matches
 * @param {(identity: Identity) => Identity | null} current
 */
function remaining(matches, current) {
  const present = matches.flatMap((match) => {
    const identity = current(match.identity);
    return identity ? [{ ...match, identity }] : [];
  });
  return present.filter((match, at) => present.findIndex(({ identity }) => identity.id === match.identity.id) === at);
}

/** @param {IdentityMatch} match */
const chipOf = ({ identity, confidence }) => identityChip(identity, howSure(confidence));
