// The two questions that an enrolment can raise. Each shows the new photo beside the face that Castline knows.

import { ask } from "../dialogs.js";
import { h } from "../dom.js";
import { face } from "../faces.js";
import { decode, preview } from "../photos.js";

/** @typedef {{ name: string, photo: File, knownName: string, knownPicture: string | null }} Question */

/**
 * As the service compares names. Going by way of capitals makes ß equal to ss.
 * @param {string} name
 */
const plain = (name) => name.normalize("NFKC").toUpperCase().toLowerCase().trim().replace(/\s+/g, " ");

/** @type {(one: string, other: string) => boolean} */
export const isSameName = (one, other) => plain(one) === plain(other);

/**
 * Resolves to "same" for the known person, to "force" for going by the name, or to "" for Cancel.
 * @param {Question} question
 * @returns {Promise<string>}
 */
export const askAbout = (question) => (isSameName(question.name, question.knownName) ? askAddAnyway : askSamePerson)(question);

/**
 * The face is known under another name.
 * @param {Question} question
 */
async function askSamePerson(question) {
  const text = `This face is already known as ${question.knownName}. If it is the same person, they keep that name and gain the photos.`;
  const answers = [h("button", { value: "force" }, "Someone else"), h("button.primary", { value: "same" }, "Same person")];
  return ask(`Is ${question.name} the same person as ${question.knownName}?`, [h("p", text), await sideBySide(question)], ...answers);
}

/**
 * The name is in use for another face.
 * @param {Question} question
 */
async function askAddAnyway(question) {
  const text = `${question.knownName} is known with another face. If this is someone else of the same name, cancel and enrol them under a fuller one.`;
  const content = [h("p", text), await sideBySide(question)];
  return ask(`This face does not match ${question.knownName}`, content, h("button.danger", { value: "force" }, "Add anyway"));
}

/** @param {Question} question */
async function sideBySide({ photo, knownName, knownPicture }) {
  const given = h("figure", preview(await decode(photo)), h("figcaption.seen", photo.name));
  return h("div.side-by-side", given, knownPicture && h("figure", face(knownPicture), h("figcaption.seen", knownName)));
}
