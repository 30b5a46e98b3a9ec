// Puts one person in the gallery, from any number of photos.

import { directoryPost, getIdentity } from "../directory/api.js";
import { labelOf, pictureOf } from "../directory/views.js";
import { MAX_PHOTO_BYTES, asFace } from "../photos.js";
import { signature } from "../session.js";
import { askAbout, askToAdd, isSameName } from "./questions.js";

/** @import { Enrolment, Identity, SearchedFace } from "../models" */
/** @typedef {{ name: string, watch?: boolean, identity?: string, force?: boolean }} Entry */
/** @typedef {{ name: string, reason: string }} Fault A photo or a row that was left out. */
/** @typedef {{ identity: string, reason: string, photos: File[] }} Query It is about the first photo. The others wait for its answer. */
/**
 * @typedef {object} Outcome
 * @property {string} name
 * @property {Enrolment["result"]} result The best that became of any photo.
 * @property {string | null} identity
 * @property {string[]} corrections
 * @property {Fault[]} faults
 * @property {Query[]} queries
 */

/** @type {Enrolment["result"][]} */
const BEST_FIRST = ["pending", "changed", "unchanged", "confirm", "refused"];

/** @param {File} file */
export const pathOf = (file) => file.webkitRelativePath.split("/").slice(1).join("/") || file.name;

/**
 * An entry that the gateway finds invalid is refused like any other. A gateway that is away throws.
 * @param {(Entry & { faces: object[] })[]} entries
 * @returns {Promise<Enrolment[]>}
 */
export async function sendEntries(entries) {
  try {
    return (await directoryPost("gallery", { entries, by: signature() })).entries;
  } catch (error) {
    if (!isInvalid(error)) throw error;
    if (entries.length === 1) return [refused(entries[0].name, error.message)];
    const answers = [];
    for (const entry of entries) answers.push(...(await sendEntries([entry])));
    return answers;
  }
}

/**
 * Each photo is an entry of its own, so that a stranger among them is questioned.
 * @param {Entry} entry
 * @param {File[]} files
 * @returns {Promise<Outcome>}
 */
export async function enrol(entry, files) {
  let outcome = nothingYet(entry.name);
  for (const [at, file] of files.entries()) {
    const { result, identity, correction, reason, bad_faces } = await sendPhoto(entry, file);
    outcome = joined(outcome, { ...nothingYet(entry.name), result, identity, corrections: correction ? [correction] : [] });
    if (result === "refused") outcome.faults.push({ name: pathOf(file), reason: bad_faces[0] ?? reason ?? "it was refused" });
    if (result !== "confirm" || !identity) continue;
    // If they may be known under another name, a further photo could found the second entry that the question is to prevent.
    const holdsUpRest = !isTaken(outcome) && !isSameName(entry.name, labelOf(await getIdentity(identity)));
    outcome.queries.push({ identity, reason: reason ?? "", photos: holdsUpRest ? files.slice(at) : [file] });
    if (holdsUpRest) break;
  }
  return outcome;
}

/**
 * Puts any questions to the analyst.
 * @param {Entry} entry
 * @param {File[]} files
 */
export async function enrolAsking(entry, files) {
  let outcome = await enrol(entry, files);
  for (const query of outcome.queries) outcome = joined(outcome, await decide(entry, query));
  return outcome;
}

/**
 * The result stays `confirm` if the analyst cancels.
 * @param {Entry} entry
 * @param {Query} query
 * @returns {Promise<Outcome>}
 */
export async function decide(entry, { identity, reason, photos: [photo, ...waiting] }) {
  const known = await getIdentity(identity);
  const answer = await askAbout({ name: entry.name, photo, knownName: labelOf(known), knownPicture: pictureOf(known) });
  if (!answer) return { ...nothingYet(entry.name), result: "confirm", faults: [{ name: pathOf(photo), reason }] };
  const named = { ...entry, name: (answer === "same" && known.name) || entry.name };
  const first = await enrol({ ...named, ...(answer === "same" ? { identity: known.id } : { force: true }) }, [photo]);
  return joined(first, await enrolAsking(named, waiting));
}

/**
 * The gallery believes an entry that names its identity, so each face is looked up first, and a doubt is put to the analyst.
 * @param {Identity} identity
 * @param {File[]} files
 */
export async function addPhotos(identity, files) {
  const entry = { name: labelOf(identity), identity: identity.id };
  let outcome = nothingYet(entry.name);
  for (const photo of files) {
    const matches = await matchesOf(photo);
    const [hasFace, other] = [identity.people.length + identity.photos.length > 0, matches?.find(({ name }) => name)];
    const disagrees = matches && !matches.some(({ id }) => id === identity.id) && (hasFace || other);
    const isWanted = !disagrees || (await askToAdd(photo, identity, other));
    const faults = [{ name: pathOf(photo), reason: "the face does not match them" }];
    outcome = joined(outcome, isWanted ? await enrol(entry, [photo]) : { ...nothingYet(entry.name), result: "confirm", faults });
  }
  return outcome;
}

/**
 * Null unless the photo has one face. Enrolling it will then say what is wrong with it.
 * @param {File} photo
 */
async function matchesOf(photo) {
  if (photo.size > MAX_PHOTO_BYTES) return null;
  try {
    /** @type {{ faces: SearchedFace[] }} */
    const { faces } = await directoryPost("search", await asFace(photo));
    return faces.length === 1 ? faces[0].matches.map(({ identity }) => identity) : null;
  } catch (error) {
    if (isInvalid(error)) return null;
    throw error;
  }
}

/**
 * @param {unknown} error
 * @returns {error is Error}
 */
const isInvalid = (error) => error instanceof Error && "code" in error && error.code === "invalid";

/** @param {Pick<Outcome, "result">} outcome */
export const isTaken = ({ result }) => result !== "confirm" && result !== "refused";

/**
 * @param {Entry} entry
 * @param {File} file
 */
async function sendPhoto(entry, file) {
  if (file.size > MAX_PHOTO_BYTES) return refused(entry.name, `the photo is over ${MAX_PHOTO_BYTES >> 20} MiB`);
  return asFace(file).then(
    async (face) => (await sendEntries([{ ...entry, faces: [face] }]))[0],
    () => refused(entry.name, "the file cannot be read"),
  );
}

/** @type {(name: string, reason: string) => Enrolment} */
export const refused = (name, reason) => ({ name, result: "refused", reason, identity: null, correction: null, bad_faces: {} });

/** @type {(name: string) => Outcome} */
const nothingYet = (name) => ({ name, result: "refused", identity: null, corrections: [], faults: [], queries: [] });

/**
 * @param {Outcome} earlier
 * @param {Outcome} later
 * @returns {Outcome}
 */
function joined(earlier, later) {
  const best = BEST_FIRST.indexOf(later.result) < BEST_FIRST.indexOf(earlier.result) ? later : earlier;
  const [corrections, faults] = [earlier.corrections.concat(later.corrections), earlier.faults.concat(later.faults)];
  return { ...best, corrections, faults, queries: earlier.queries };
}
