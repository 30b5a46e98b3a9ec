// Links another identity, or a person of one cast, to an identity.

import { castApi } from "../api.js";
import { isolated } from "../bidi.js";
import { correctDirectory, correctLink } from "../corrections/directory.js";
import { called } from "../corrections/figures.js";
import { joiningQuestions } from "../corrections/joining.js";
import { directoryGet, recentCasts } from "../directory/api.js";
import { castsOf, labelOf, pictureOf } from "../directory/views.js";
import { h } from "../dom.js";
import { OFFERED, choose, personChoice } from "../picker.js";

/** @import { Someone } from "../corrections/figures.js" */
/** @import { Identities, Identity, Person } from "../models" */
/** @import { Choice } from "../picker.js" */

/** @param {Identity} identity */
export async function linkSomeone(identity) {
  const casts = await recentCasts().catch(() => []);
  const places = casts.map(({ name }) => new Option(`People of ${isolated(name)}`, name));
  const among = h("select", { "aria-label": "Look among" }, new Option("Everyone", ""), places);
  /** @type {(q: string) => Promise<Choice<Someone>[]>} */
  const search = (q) => (among.value ? peopleOf(among.value, q, identity.id) : identities(q, identity.id));
  const chosen = await choose(`Who else is ${isolated(labelOf(identity))}?`, search, { filter: among });
  if (!chosen) return;
  if ("people" in chosen) await correctDirectory([identity, chosen], (to, other) => linking(to, other, { other: other.id }));
  else await linkPerson(identity, among.value, chosen);
}

/** @type {(identity: Identity, cast: string, person: Person) => Promise<unknown>} */
export const linkPerson = (identity, cast, person) => correctLink(identity, cast, person, (to, now) => linking(to, now, { cast, person: now.id }));

/**
 * @param {Identity} identity
 * @param {Someone} joining
 * @param {object} whom How the correction names the one who joins.
 */
const linking = (identity, joining, whom) => ({
  correction: { action: "link", identity: identity.id, ...whom },
  question: `Link ${isolated(called(joining))} to ${isolated(called(identity))}?`,
  done: "Linked.",
  ...joiningQuestions("Link", joining, identity),
});

/**
 * @param {string} q
 * @param {string} except
 */
async function identities(q, except) {
  /** @type {Identities} */
  const page = await directoryGet("identities", { q, limit: OFFERED });
  return page.identities
    .filter(({ id }) => id !== except)
    .map((each) => ({ value: each, name: labelOf(each), picture: pictureOf(each), detail: castsOf(each).map(isolated).join(", ") }));
}

/**
 * @param {string} cast
 * @param {string} q
 * @param {string} except An identity, whose people are left out.
 */
async function peopleOf(cast, q, except) {
  /** @type {{ people: Person[] }} */
  const { people } = await castApi(cast).get("people", { q, limit: OFFERED });
  return people.filter((person) => person.identity !== except).map(personChoice);
}
