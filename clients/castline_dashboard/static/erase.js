// Erases a cast's person or an identity, with those of their look-alikes whom the analyst ticks.

import { castApi } from "./api.js";
import { isolated, named } from "./bidi.js";
import { correct } from "./corrections/cast.js";
import { correctDirectory } from "./corrections/directory.js";
import { called, figureOf, isIdentity, sideBySide } from "./corrections/figures.js";
import { ask } from "./dialogs.js";
import { directoryGet, identityRoute } from "./directory/api.js";
import { labelOf, pictureOf } from "./directory/views.js";
import { h } from "./dom.js";
import { face, mark } from "./faces.js";
import { duration, nameOf } from "./text.js";

/** @import { Someone } from "./corrections/figures.js" */
/** @import { Identity, LookAlike, Person } from "./models" */
/** @typedef {{ look_alikes: LookAlike[], in_gallery?: Identity[] }} Found */

/**
 * Resolves to whether they were erased.
 * @param {string} cast
 * @param {Person} person
 */
export const erasePerson = async (cast, person) => Boolean(await correct(cast, [person], (now) => erasingPerson(cast, now)));

/**
 * Resolves to whether they were erased.
 * @param {Identity} identity
 */
export const eraseIdentity = async (identity) => Boolean(await correctDirectory([identity], erasingIdentity));

/**
 * @param {string} cast
 * @param {Person} person
 */
function erasingPerson(cast, person) {
  const elsewhere = person.identity ? " Their faces in other casts stay; erase their identity to delete those too." : "";
  const warning = `Their faces, name and screen time in this cast are deleted for good.${elsewhere}`;
  const search = () => castApi(cast).get(`people/${encodeURIComponent(person.id)}/look-alikes`);
  return { correction: { action: "erase", person: person.id }, ...erasing(person, warning, search) };
}

/** @param {Identity} identity */
function erasingIdentity(identity) {
  const warning = "Their faces, name, photos and screen time are deleted for good, in every cast and in the gallery.";
  const search = () => directoryGet(identityRoute(identity.id, "look-alikes"));
  return { correction: { action: "erase", identity: identity.id }, ...erasing(identity, warning, search) };
}

/**
 * The look-alikes go afterwards, so that none is erased if the erasure itself is refused.
 * @param {Someone} someone
 * @param {string} warning
 * @param {() => Promise<Found>} search
 */
function erasing(someone, warning, search) {
  /** @type {(() => Promise<unknown>)[]} */
  let others = [];
  const confirm = async () => {
    const ticked = await askToErase(someone, warning, search());
    others = ticked ?? [];
    return ticked && {};
  };
  const afterwards = async () => {
    for (const eraseOther of others) await eraseOther();
  };
  return { question: `Erase ${isolated(called(someone))} for good?`, verb: "Erase…", confirm, afterwards, done: "Erased." };
}

/**
 * One who has changed since they were ticked gets the whole question for themselves.
 * @param {Someone} ticked
 * @param {string} [cast]
 * @returns {Promise<unknown>}
 */
function eraseLookAlike(ticked, cast = "") {
  const asTicked = { confirm: undefined, done: "" };
  if (isIdentity(ticked)) return correctDirectory([ticked], (now) => ({ ...erasingIdentity(now), ...(now === ticked && asTicked) }));
  return correct(cast, [ticked], (now) => ({ ...erasingPerson(cast, now), ...(now === ticked && asTicked) }));
}

/**
 * Resolves to a way to erase each look-alike who is ticked, or to null if nobody is to be erased.
 * @param {Someone} someone
 * @param {string} warning
 * @param {Promise<Found>} search
 */
async function askToErase(someone, warning, search) {
  const found = h("div.look-alikes", h("p.muted", "Looking for other parts of them…"));
  const confirm = h("button.danger", { value: "yes", disabled: true }, "Erase for good");
  /** @type {ReturnType<typeof choiceOf>[]} */
  let choices = [];
  search
    .then(({ look_alikes, in_gallery = [] }) => {
      choices = [...in_gallery.map(galleryChoiceOf), ...look_alikes.map(choiceOf)];
      const advice = choices.length ? "These look like them. Those that you tick are erased too." : "Nobody else looks like them.";
      found.replaceChildren(h("p.muted", advice), h("div.choices", choices.map(({ element }) => element)));
    })
    .catch(() => found.replaceChildren(h("p.fault", "Castline could not look for other parts of them, so some may remain.")))
    .finally(() => (confirm.disabled = false));
  const content = [sideBySide(figureOf(someone)), h("p", warning, " This cannot be undone."), found];
  const answer = await ask(`Erase ${isolated(called(someone))}?`, content, confirm);
  return answer ? choices.filter(({ box }) => box.checked).map(({ erase }) => erase) : null;
}

/** @param {Identity} identity */
function galleryChoiceOf(identity) {
  const box = h("input", { type: "checkbox" });
  const words = h("span.words", named(labelOf(identity), "span.name"), " ", h("span.seen", "In the gallery"));
  return { box, erase: () => eraseLookAlike(identity), element: h("label.chip.check", box, face(pictureOf(identity)), words) };
}

/** @param {LookAlike} lookAlike */
function choiceOf({ cast, person, accepted }) {
  // There is no undo, so only what is surely a stray part of them comes ticked.
  const box = h("input", { type: "checkbox", checked: accepted && !person.listed && !person.name && !person.hidden && !person.not_a_face });
  const verdict = h("span.seen", `${accepted ? "Match" : "Near miss"}${person.listed ? "" : " · unlisted"}`);
  const where = h("span.seen", named(cast), ` · ${duration(person.screen_time)}`);
  const words = h("span.words", named(nameOf(person), "span.name"), " ", verdict, " ", where, " ", mark(person));
  return { box, erase: () => eraseLookAlike(person, cast), element: h("label.chip.check", box, face(person.thumbnail), words) };
}
