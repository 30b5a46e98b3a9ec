// Links another identity, or a person of one cast, to an identity.

import { castApi } from "../api.js";
import { choose, personChoice } from "../dialogs.js";
import { directoryGet, recentCasts } from "../directory/api.js";
import { correctDirectory } from "../directory/corrections.js";
import { castsOf, labelOf, pictureOf } from "../directory/views.js";
import { h } from "../dom.js";

/** @import { Identities, Identity, Person } from "../models" */

const OFFERED = 24;

/** @param {Identity} identity */
export async function linkSomeone(identity) {
  const casts = await recentCasts().catch(() => []);
  const places = casts.map(({ name }) => new Option(`People of ${name}`, name));
  const among = h("select", { "aria-label": "Look among" }, new Option("Everyone", ""), places);
  /** @param {string} q */
  const search = (q) => (among.value ? peopleOf(among.value, q, identity.id) : identities(q, identity.id));
  const chosen = await choose(`Who else is ${labelOf(identity)}?`, search, among);
  if (!chosen) return;
  const whom = among.value ? { cast: among.value, person: chosen } : { other: chosen };
  const question = identity.name ? `Link these two, under the name ${identity.name}?` : undefined;
  await correctDirectory({ action: "link", identity: identity.id, ...whom }, "Linked.", question);
}

/**
 * @param {string} q
 * @param {string} except
 */
async function identities(q, except) {
  /** @type {Identities} */
  const page = await directoryGet("identities", { q, limit: OFFERED });
  return page.identities
    .filter(({ id }) => id !== except)
    .map((each) => ({ id: each.id, name: labelOf(each), picture: pictureOf(each), detail: castsOf(each).join(", ") }));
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
