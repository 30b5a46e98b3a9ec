// Asks first when a correction of one cast's person would also change what the other channels show.

import { named } from "../bidi.js";
import { correct } from "../corrections/cast.js";
import { correctDirectory } from "../corrections/directory.js";
import { ask } from "../dialogs.js";
import { identityOf } from "../directory/api.js";
import { h } from "../dom.js";
import { isSameName } from "../gallery/questions.js";
import { namingIdentity, namingPerson } from "../name-form.js";

/** @import { Identity, Person } from "../models" */

/** @type {(identity: Identity, cast: string, person: Person) => Person[]} */
const othersOf = (identity, cast, { id }) => identity.people.filter((each) => each.cast !== cast || each.person.id !== id).map((each) => each.person);

/** @type {(identity: Identity, cast: string, person: Person) => boolean} */
const isNamedElsewhere = (identity, cast, person) =>
  person.shared_name || identity.photos.length > 0 || othersOf(identity, cast, person).some((each) => each.name && !each.shared_name);

/**
 * Another name than their identity's says that they are someone else, which a new spelling does not mean to say.
 * @param {string} cast
 * @param {Person} person
 * @param {string | null} name
 */
export async function saveName(cast, person, name) {
  const identity = name && person.name && !isSameName(name, person.name) ? await identityOf(person) : null;
  if (!name || !identity?.name || !isNamedElsewhere(identity, cast, person)) return correct(cast, [person], namingPerson(name));
  const answer = await ask(
    "A new spelling, or someone else?",
    h("p", "This card belongs to the identity ", named(identity.name), ". If ", named(name), " is someone else, the card loses that identity's watch and attributes."),
    h("button", { value: "here" }, "Someone else"),
    h("button.primary.all-casts", { value: "everywhere" }, "Rename everywhere"),
  );
  if (!answer) return null;
  return answer === "here" ? correct(cast, [person], namingPerson(name)) : correctDirectory([identity], namingIdentity(name));
}

/**
 * A card that is hidden or junk lends its identity neither its name nor its watch.
 * @param {string} cast
 * @param {Person} person
 * @param {string} verb
 */
export async function confirmWithdrawal(cast, person, verb) {
  const lent = [person.name && !person.shared_name && "name", person.watched && "watch"].filter(Boolean).join(" and the ");
  const identity = lent ? await identityOf(person) : null;
  if (!identity || !othersOf(identity, cast, person).length) return {};
  const warning = `The ${lent} that they were given here will no longer hold on other channels. Their identity's page can name and watch them again.`;
  return (await ask("This also changes other channels", h("p.caution", warning), h("button.danger", { value: "yes" }, verb))) ? {} : null;
}
