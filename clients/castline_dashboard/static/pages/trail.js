// Who corrected what in a cast, and when.

import { castApi } from "../api.js";
import { undoButton } from "../corrections/cast.js";
import { asTheyWere, givenName, namingDeed, trailRow } from "../corrections/trail-row.js";
import { h, notice } from "../dom.js";
import { LiveLog } from "../list.js";
import { Pager } from "../pager.js";
import { personLink } from "../routes.js";
import { isFromBeforeReset } from "../text.js";

/** @import { TrailEntry } from "../models" */
/** @typedef {TrailEntry & { undid?: string }} Row */

const PAGE = 100;

/** @type {Record<string, (who: unknown, others: unknown[], row: Row) => unknown[]>} */
const WORDING = {
  name: (who, _, { name }) => namingDeed(who, name),
  reject_name: (who, _, { name }) => [["rejected", "reject"], name ? ["the name ", givenName(name)] : "a suggested name", " for ", who],
  merge: (who, others) => [["merged", "merge"], who, others.length > 0 && " into ", others],
  distinct: (who, others) => [["told", "tell"], who, " apart", others.length > 0 && " from ", others],
  split: (who, others) => [["split", "split"], others.length ? others : "appearances", " off from ", who],
  not_this_person: (who, others) => [["moved", "move"], "appearances from ", who, others.length > 0 && " to ", others],
  not_a_face: (who, others, { on }) =>
    on === false ? [["made", "make"], who, " a face again"] : [["marked", "mark"], others.length > 0 && "appearances of ", who, " as not a face"],
  hide: (who, _, { on }) => (on === false ? [["showed", "show"], who, " again"] : [["hid", "hide"], who]),
  watch: (who, _, { on }) => [on === false ? ["stopped watching", "stop watching"] : ["began watching", "watch"], who],
  enrol: (who, _, { name }) => [["enrolled", "enrol"], who, name && [" as ", givenName(name)]],
  erase: () => [["erased", "erase"], "a person"],
  undo: (who, _, { undid, person }) => [["undid", "undo"], person ? [UNDONE[undid ?? ""] ?? "a correction of", " ", who] : "a correction"],
};
/** @type {Record<string, string>} */
const UNDONE = {
  name: "the naming of",
  reject_name: "the rejection of a name for",
  merge: "a merge with",
  split: "a split from",
  not_this_person: "a move of appearances from",
  enrol: "the enrolment of",
};

/** @param {string} cast */
export function trailPage(cast) {
  const [rows, empty] = [h("ol.rows.trail"), notice()];
  const keyOf = (/** @type {Row} */ { seq, id, person }) => `${seq} ${person} ${id}`; // A reset restarts seq.
  const list = new LiveLog(rows, () => trailRow((/** @type {Row} */ row) => describe(cast, row)), keyOf);
  const pager = new Pager(PAGE, list);
  return {
    element: h("div", h("div.heading", h("h1", "Corrections")), rows, pager.element, empty),
    async refresh() {
      /** @type {{ total: number, corrections: TrailEntry[] }} */
      const page = await pager.load((paging) => castApi(cast).get("corrections", paging));
      const actions = new Map(page.corrections.map(({ id, action }) => [id, action]));
      const answered = page.corrections.filter((entry) => entry.refused !== "confirm"); // That was only a question to the analyst.
      list.show(answered.map((entry) => ({ ...entry, undid: actions.get(entry.undoes ?? "") })));
      empty.show(!answered.length && "No corrections yet", "Open a person to name, merge or split them.");
    },
  };
}

/**
 * @param {string} cast
 * @param {Row} row
 */
function describe(cast, row) {
  const mention = (/** @type {string} */ id) => asTheyWere(row.then[id], id in row.labels && personLink(cast, id));
  const others = row.others.flatMap((id, at) => [at > 0 && ", ", mention(id)]);
  const who = row.person ? mention(row.person) : "someone";
  return {
    deed: WORDING[row.action]?.(who, others, row) ?? [[row.action, row.action], who],
    notes: [
      row.automatic && h("span.automatic", { title: "Castline was sure of this name, and accepted it by itself." }, "Automatic"),
      isFromBeforeReset(row.person) && h("span.muted", "Before a reset"),
    ],
    undo: undoButton(cast, row),
  };
}
