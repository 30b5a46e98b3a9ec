// What waits for an analyst: suggested names, and people who may be listed twice.
// @ts-nocheck

import { correct } from "../analyst.js";
import { castApi } from "../api.js";
import { button, h, notice, section } from "../dom.js";
import { chip } from "../faces.js";
import { LiveList } from "../list.js";
import { evidenceFor, suggestedName } from "../suggestion.js";
import { duration, percent } from "../text.js";

export function reviewPage(cast) {
  const api = castApi(cast);
  const [nameRows, pairRows, empty] = [h("ul.rows"), h("ul.rows"), notice()];
  const names = new LiveList(nameRows, (each) => nameRow(cast, each), ({ person, name, source }) => `${person.id} ${source} ${name}`);
  const pairs = new LiveList(pairRows, (each) => pairRow(cast, each), ({ person, into }) => `${person.id} ${into.id}`);
  const [named, paired] = [section("Suggested names", nameRows), section("Likely duplicates", pairRows)];
  return {
    element: h("div", h("div.heading", h("h1", "Review")), named, paired, empty),
    slow: true,
    async refresh() {
      const [{ suggestions }, { duplicates }] = await Promise.all([api.get("suggestions"), api.get("duplicates")]);
      names.show(suggestions);
      pairs.show(duplicates);
      [named.hidden, paired.hidden] = [!suggestions.length, !duplicates.length];
      const nothing = named.hidden && paired.hidden;
      empty.show(nothing && "Nothing to review", "Names from the picture and from subtitles, and people who may be listed twice, wait here.");
    },
  };
}

const withTime = (cast, person) => chip(cast, person, `${duration(person.screen_time)} on screen`);

const still = (element) => Object.assign(element, { fill() {} });

function nameRow(cast, suggestion) {
  return still(h("li", withTime(cast, suggestion.person), evidenceFor(suggestion), suggestedName(cast, suggestion)));
}

function pairRow(cast, { person, into, similarity }) {
  const merge = () => correct(cast, { action: "merge", person: person.id, into: into.id }, "Merged.");
  const part = () => correct(cast, { action: "distinct", person: person.id, other: into.id }, "Kept apart.");
  const actions = h("span.actions.write", button("Two people", part), button("Merge", merge, ".primary"));
  return still(h("li", withTime(cast, person), withTime(cast, into), h("span.muted", `${percent(similarity)} alike`), actions));
}
