// Puts one person in the gallery, from any number of photos.

import { signature } from "../analyst.js";
import { directoryPost, getIdentity } from "../directory/api.js";
import { labelOf, pictureOf } from "../directory/views.js";
import { MAX_PHOTO_BYTES, asFace } from "../photos.js";
import { askAbout } from "./questions.js";

/** @import { Enrolment } from "../models" */
/** @typedef {{ name: string, watch?: boolean, identity?: string, force?: boolean }} Entry */
/** @typedef {{ name: string, reason: string }} Fault A photo or a row that was left out. */
/** @typedef {Omit<Enrolment, "bad_faces"> & { faults: Fault[], unsent: File[] }} Outcome */

const PHOTOS_AT_ONCE = 20;
const BYTES_AT_ONCE = 20 * 2 ** 20; // In base64, this still fits the largest body that a gateway takes.

/** @param {File} file */
export const pathOf = (file) => file.webkitRelativePath.split("/").slice(1).join("/") || file.name;

/**
 * Stops at a question. The photos that it is about, and those after them, are then `unsent`.
 * @param {Entry} entry
 * @param {File[]} files
 * @returns {Promise<Outcome>}
 */
export async function enrol(entry, files) {
  const tooLarge = files.filter((file) => file.size > MAX_PHOTO_BYTES);
  const faults = tooLarge.map((file) => ({ name: pathOf(file), reason: `the photo is over ${MAX_PHOTO_BYTES >> 20} MiB` }));
  const batches = inBatches(files.filter((file) => !tooLarge.includes(file)));
  /** @type {Omit<Enrolment, "bad_faces">} */
  let best = { name: entry.name, result: "refused", identity: null, correction: null, reason: "no photo could be used" };
  for (const [at, batch] of batches.entries()) {
    const identity = (best.result !== "refused" && best.identity) || entry.identity;
    const faces = await Promise.all(batch.map(asFace));
    /** @type {{ entries: Enrolment[] }} */
    const { entries } = await directoryPost("gallery", { entries: [{ ...entry, identity, faces }], by: signature() });
    const { bad_faces, ...answer } = entries[0];
    faults.push(...Object.entries(bad_faces).map(([place, reason]) => ({ name: pathOf(batch[Number(place)]), reason })));
    if (answer.result === "confirm") {
      const unsent = [...batch.filter((_, place) => !(place in bad_faces)), ...batches.slice(at + 1).flat()];
      return { ...answer, faults, unsent };
    }
    if (best.result === "refused" || (best.result === "unchanged" && answer.result !== "refused")) best = answer;
  }
  // An undo would take back only one batch of several.
  return { ...best, correction: batches.length === 1 ? best.correction : null, faults, unsent: [] };
}

/**
 * Puts any question to the analyst. Resolves to null if they cancel.
 * @param {Entry} entry
 * @param {File[]} files
 * @returns {Promise<Outcome | null>}
 */
export async function enrolAsking(entry, files) {
  const outcome = await enrol(entry, files);
  if (outcome.result !== "confirm" || !outcome.identity) return outcome;
  const known = await getIdentity(outcome.identity);
  const question = { name: entry.name, photo: outcome.unsent[0], knownName: labelOf(known), knownPicture: pictureOf(known) };
  const answer = await askAbout(question);
  if (!answer) return null;
  const next = await enrolAsking({ ...entry, ...(answer === "same" ? { identity: known.id } : { force: true }) }, outcome.unsent);
  return next && { ...next, name: answer === "same" ? labelOf(known) : next.name, faults: [...outcome.faults, ...next.faults] };
}

/** @param {File[]} files */
function inBatches(files) {
  /** @type {File[][]} */
  const batches = [];
  let bytes = 0;
  for (const file of files) {
    const last = batches.at(-1);
    const fits = last && last.length < PHOTOS_AT_ONCE && bytes + file.size <= BYTES_AT_ONCE;
    if (fits) last.push(file);
    else batches.push([file]);
    bytes = file.size + (fits ? bytes : 0);
  }
  return batches;
}
