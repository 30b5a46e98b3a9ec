// Who corrected the directory or the gallery, and when.

import { named } from "../bidi.js";
import { undoButton } from "../corrections/directory.js";
import { asTheyWere, namingDeed, trailRow } from "../corrections/trail-row.js";
import { directoryGet } from "../directory/api.js";
import { h, notice } from "../dom.js";
import { LiveLog } from "../list.js";
import { Pager } from "../pager.js";
import { identityLink, personLink } from "../routes.js";

/** @import { DirectoryEntry, DirectoryTrail } from "../models" */

const PAGE = 50;

/** @type {Record<string, (who: unknown, other: unknown, entry: DirectoryEntry) => unknown[]>} */
const WORDING = {
  enrol: (who, other, entry) => [["enrolled", "enrol"], entry.refused ? ["someone", entry.other && " who may be ", entry.other && other] : who],
  name: (who, _, { name }) => namingDeed(who, name),
  watch: (who, _, { watched }) => [watched ? ["began watching", "watch"] : ["stopped watching", "stop watching"], who],
  attributes: (who) => [["changed", "change"], "the attributes of ", who],
  remove_photo: (who) => [["removed", "remove"], "a photo of ", who],
  link: (who, other) => [["linked", "link"], other, " to ", who],
  unlink: (who, other) => [["unlinked", "unlink"], other, " from ", who],
  erase: () => [["erased", "erase"], "an identity"],
  undo: (who, _, { identity }) => [["undid", "undo"], "a correction", identity && [" of ", who]],
};

export function directoryTrailPage() {
  const [rows, empty] = [h("ol.rows.trail"), notice()];
  const list = new LiveLog(rows, () => trailRow(describe));
  const pager = new Pager(PAGE, list);
  return {
    element: h("div", h("div.heading", h("h1", "Corrections")), rows, pager.element, empty),
    async refresh() {
      /** @type {DirectoryTrail} */
      const page = await pager.load((paging) => directoryGet("corrections", paging));
      const answered = page.corrections.filter((entry) => entry.action !== "link" || entry.refused !== "confirm"); // That was only a question.
      list.show(answered);
      empty.show(!answered.length && "No corrections yet", "Open an identity to name, link or unlink it.");
    },
  };
}

/** @param {DirectoryEntry} entry */
function describe(entry) {
  const { action, identity, other, cast, person, then, labels } = entry;
  const mention = (/** @type {string | null} */ id) => (id ? asTheyWere(then[id], id in labels && identityLink(id)) : "someone");
  const joined = cast && person ? personOfCast(cast, person) : mention(other);
  return {
    deed: WORDING[action]?.(mention(identity), joined, entry) ?? [[action, action], mention(identity)],
    notes: [!entry.changed && !entry.refused && h("span.muted", "Changed nothing")],
    undo: undoButton(entry.id),
  };
}

/** @type {(cast: string, person: string) => HTMLElement} */
const personOfCast = (cast, person) => h("a", { href: personLink(cast, person) }, `Person ${person.slice(1)} of `, named(cast));
