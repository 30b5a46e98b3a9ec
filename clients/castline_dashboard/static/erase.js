// Erases a cast's person or an identity, with those of their look-alikes whom the analyst ticks.

import { attempt, correct, signature } from "./analyst.js";
import { castApi } from "./api.js";
import { ask } from "./dialogs.js";
import { directoryGet, directoryPost, identityRoute, orNull } from "./directory/api.js";
import { correctDirectory } from "./directory/corrections.js";
import { labelOf, pictureOf } from "./directory/views.js";
import { h } from "./dom.js";
import { face } from "./faces.js";
import { duration, nameOf } from "./text.js";

/** @import { Identity, LookAlike, Person } from "./models" */

/**
 * Resolves to whether they were erased.
 * @param {string} cast
 * @param {Person} person
 */
export async function erasePerson(cast, person) {
  const elsewhere = person.identity ? " Their faces in other casts stay; erase their identity to delete those too." : "";
  const warning = `Their faces, name and screen time in this cast are deleted for good.${elsewhere}`;
  const lookAlikes = castApi(cast).get(`people/${encodeURIComponent(person.id)}/look-alikes`);
  const also = await askToErase(nameOf(person), warning, lookAlikes);
  if (!also) return false;
  // The look-alikes go first: after a failure, the person's page is still there to try again from.
  return Boolean((await attempt(eraseEach(also.people))) && (await correct(cast, { action: "erase", person: person.id }, "Erased.")));
}

/** @param {LookAlike[]} lookAlikes */
async function eraseEach(lookAlikes) {
  for (const { cast, person } of lookAlikes) {
    await castApi(cast).post("corrections", { action: "erase", person: person.id, by: signature() }).catch(orNull);
  }
  return true;
}

/**
 * Resolves to whether they were erased.
 * @param {Identity} identity
 */
export async function eraseIdentity(identity) {
  const warning = "Their faces, name, photos and screen time are deleted for good, in every cast and in the gallery.";
  const chosen = await askToErase(labelOf(identity), warning, directoryGet(identityRoute(identity.id, "look-alikes")));
  if (!chosen) return false;
  for (const { id } of chosen.identities) {
    if (!(await attempt(directoryPost("corrections", { action: "erase", identity: id, by: signature() })))) return false;
  }
  const also = chosen.people.map(({ cast, person }) => ({ cast, person: person.id }));
  return correctDirectory({ action: "erase", identity: identity.id, also }, "Erased.");
}

/**
 * Resolves to the look-alikes to erase too, or to null if nobody is to be erased.
 * @param {string} name
 * @param {string} warning
 * @param {Promise<{ look_alikes: LookAlike[], in_gallery?: Identity[] }>} search
 */
async function askToErase(name, warning, search) {
  const found = h("div.look-alikes", h("p.muted", "Looking for other parts of them…"));
  const confirm = h("button.danger", { value: "yes", disabled: true }, "Erase for good");
  /** @type {ReturnType<typeof choiceOf>[]} */
  let choices = [];
  /** @type {ReturnType<typeof galleryChoiceOf>[]} */
  let enrolled = [];
  search
    .then(({ look_alikes, in_gallery = [] }) => {
      [choices, enrolled] = [look_alikes.map(choiceOf), in_gallery.map(galleryChoiceOf)];
      const offered = [...enrolled, ...choices];
      const advice = offered.length ? "These look like them. Those that you tick are erased too." : "Nobody else looks like them.";
      found.replaceChildren(h("p.muted", advice), h("div.choices", offered.map(({ element }) => element)));
    })
    .catch(() => found.replaceChildren(h("p.fault", "Castline could not look for other parts of them, so some may remain.")))
    .finally(() => (confirm.disabled = false));
  const answer = await ask(`Erase ${name}?`, [h("p", warning, " This cannot be undone."), found], confirm);
  if (!answer) return null;
  return {
    people: choices.filter(({ box }) => box.checked).map(({ lookAlike }) => lookAlike),
    identities: enrolled.filter(({ box }) => box.checked).map(({ identity }) => identity),
  };
}

/** @param {Identity} identity */
function galleryChoiceOf(identity) {
  const box = h("input", { type: "checkbox" });
  const words = h("span.words", h("span.name", labelOf(identity)), " ", h("span.seen", "In the gallery"));
  return { identity, box, element: h("label.chip.check", box, face(pictureOf(identity)), words) };
}

/** @param {LookAlike} lookAlike */
function choiceOf(lookAlike) {
  const { cast, person, accepted } = lookAlike;
  // There is no undo, so only what is surely a stray part of them comes ticked.
  const box = h("input", { type: "checkbox", checked: accepted && !person.listed && !person.name });
  const verdict = `${accepted ? "Match" : "Near miss"}${person.listed ? "" : " · unlisted"}`;
  const where = `${cast} · ${duration(person.screen_time)}`;
  const words = h("span.words", h("span.name", nameOf(person)), " ", h("span.seen", verdict), " ", h("span.seen", where));
  return { lookAlike, box, element: h("label.chip.check", box, face(person.thumbnail), words) };
}
