// What waits for an analyst: suggested names, and people who may be listed twice.

import { castApi } from "../api.js";
import { correct } from "../corrections/cast.js";
import { button, h, notice, section, setText } from "../dom.js";
import { chip } from "../faces.js";
import { LiveList } from "../list.js";
import { merging, who } from "../person/actions.js";
import { evidenceFor, suggestedName } from "../suggestion.js";
import { duration, percent } from "../text.js";

/** @import { Action } from "../corrections/cast.js" */
/** @import { Duplicate, Person, Suggestion } from "../models" */

/** @param {string} cast */
export function reviewPage(cast) {
  const api = castApi(cast);
  const [nameRows, pairRows, empty] = [h("ul.rows.suggested"), h("ul.rows.pairs"), notice()];
  const names = new LiveList(
    nameRows,
    (/** @type {Suggestion} */ each) => nameRow(cast, each),
    (/** @type {Suggestion} */ { person, name, source }) => `${person.id} ${source} ${name}`,
  );
  const pairs = new LiveList(
    pairRows,
    (/** @type {Duplicate} */ each) => pairRow(cast, each),
    (/** @type {Duplicate} */ { person, into }) => `${person.id} ${into.id}`,
  );
  const [named, paired] = [section("Suggested names", nameRows), section("Likely duplicates", pairRows)];
  return {
    element: h("div", h("div.heading", h("h1", "Review")), named, paired, empty),
    slow: true,
    async refresh() {
      const [{ suggestions }, { duplicates }] = await Promise.all([api.get("suggestions"), api.get("duplicates")]);
      names.show(suggestions);
      pairs.show(duplicates);
      [named.hidden, paired.hidden] = [!suggestions.length, !duplicates.length];
      const nothing = !suggestions.length && !duplicates.length;
      empty.show(nothing && "Nothing to review", "Names from the picture and from subtitles, and people who may be listed twice, wait here.");
    },
  };
}

/** @param {Person} person */
const timeOf = (person) => `${duration(person.screen_time)} on screen`;

/**
 * @param {string} cast
 * @param {Suggestion} first
 */
function nameRow(cast, first) {
  const [person, evidence, name] = [chip(cast, first.person), evidenceFor(), suggestedName(cast)];
  /** @param {Suggestion} suggestion */
  const fill = (suggestion) => {
    person.fill(suggestion.person, timeOf(suggestion.person));
    evidence.fill(suggestion);
    name.fill(suggestion);
  };
  return Object.assign(h("li", person, evidence, name), { fill });
}

/** @type {(person: Person, other: Person) => Action} */
const parting = (person, other) => ({
  correction: { action: "distinct", person: person.id, other: other.id },
  question: `Keep ${who(person)} apart from ${who(other)}?`,
  verb: "Two people",
  done: "Kept apart.",
});

/**
 * @param {string} cast
 * @param {Duplicate} pair
 */
function pairRow(cast, pair) {
  const [person, into, likeness] = [chip(cast, pair.person), chip(cast, pair.into), h("span.muted")];
  const [part, merge] = [parting, merging].map((plan) => () => correct(cast, [pair.person, pair.into], plan));
  const actions = h("span.actions.write", button("Two people", part), button("Merge", merge, ".primary"));
  /** @param {Duplicate} now */
  const fill = (now) => {
    pair = now;
    person.fill(now.person, timeOf(now.person));
    into.fill(now.into, timeOf(now.into));
    setText(likeness, `${percent(now.similarity)} alike`);
  };
  return Object.assign(h("li", person, into, likeness, actions), { fill });
}
