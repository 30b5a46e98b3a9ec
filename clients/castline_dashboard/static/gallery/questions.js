// The questions that an enrolment can raise. Each shows the new photo beside the face that Castline knows.

import { isolated, named } from "../bidi.js";
import { figureOf, sideBySide } from "../corrections/figures.js";
import { ask } from "../dialogs.js";
import { labelOf } from "../directory/views.js";
import { h } from "../dom.js";
import { face } from "../faces.js";
import { decode, preview } from "../photos.js";

/** @import { Identity } from "../models" */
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
  const text = `This face is already known as ${isolated(question.knownName)}. If it is the same person, they keep that name and gain the photos.`;
  const answers = [h("button", { value: "force" }, "Someone else"), h("button.primary", { value: "same" }, "Same person")];
  return ask(`Is ${isolated(question.name)} the same person as ${isolated(question.knownName)}?`, [h("p", text), await bothFaces(question)], ...answers);
}

/**
 * The name is in use for another face.
 * @param {Question} question
 */
async function askAddAnyway(question) {
  const text = `${isolated(question.knownName)} is known with another face. If this is someone else of the same name, cancel and enrol them under a fuller one.`;
  const content = [h("p", text), await bothFaces(question)];
  return ask(`This face does not match ${isolated(question.knownName)}`, content, h("button.danger", { value: "force" }, "Add anyway"));
}

/**
 * A photo that is added to an identity does not match it.
 * @param {File} photo
 * @param {Identity} identity
 * @param {Identity} [other] Whom it does match.
 */
export async function askToAdd(photo, identity, other) {
  const text = other ? `It is already known as ${isolated(labelOf(other))}.` : "If it shows someone else, Castline will take that person for them.";
  const faces = sideBySide(await figureOfPhoto(photo), figureOf(identity), ...(other ? [figureOf(other, "It matches them")] : []));
  return ask(`This face does not match ${isolated(labelOf(identity))}`, [h("p", text), faces], h("button.danger", { value: "force" }, "Add anyway"));
}

/** @param {File} photo */
const figureOfPhoto = async (photo) => h("figure", preview(await decode(photo)), h("figcaption", named(photo.name)));

/** @param {Question} question */
async function bothFaces({ photo, knownName, knownPicture }) {
  const known = knownPicture ? [h("figure", face(knownPicture), h("figcaption", named(knownName)))] : [];
  return sideBySide(await figureOfPhoto(photo), ...known);
}
