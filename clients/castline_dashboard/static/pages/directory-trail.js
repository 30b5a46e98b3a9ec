// Who corrected the directory or the gallery, and when.

import { directoryGet } from "../directory/api.js";
import { canUndo, undoButton } from "../directory/corrections.js";
import { h, notice, redraw } from "../dom.js";
import { LiveList } from "../list.js";
import { Pager } from "../pager.js";
import { identityLink, personLink } from "../routes.js";
import { moment } from "../text.js";

/** @import { DirectoryEntry, DirectoryTrail } from "../models" */
/** @typedef {HTMLElement | string} Words */

const PAGE = 50;

/** @type {Record<string, (who: Words, other: Words, entry: DirectoryEntry) => Words[]>} */
const WORDING = {
  enrol: (who) => ["enrolled ", who],
  name: (who) => ["changed the name of ", who],
  watch: (who, _, { watched }) => [watched ? "began watching " : "stopped watching ", who],
  attributes: (who) => ["changed the attributes of ", who],
  remove_photo: (who) => ["removed a photo of ", who],
  link: (who, other, { refused }) => [refused ? "asked to link " : "linked ", other, " to ", who],
  unlink: (who, other, { refused }) => [refused ? "asked to unlink " : "unlinked ", other, " from ", who],
  erase: () => ["erased an identity"],
  undo: (who) => ["undid a correction of ", who],
};

export function directoryTrailPage() {
  const [rows, empty] = [h("ol.rows.trail"), notice()];
  const list = new LiveList(rows, row);
  const pager = new Pager(PAGE, list);
  return {
    element: h("div", h("div.heading", h("h1", "Corrections")), rows, pager.element, empty),
    async refresh() {
      /** @type {DirectoryTrail} */
      const page = await pager.load((paging) => directoryGet("corrections", paging));
      list.show(page.corrections);
      empty.show(!page.total && "No corrections yet", "Open an identity to name, link or unlink it.");
    },
  };
}

function row() {
  const element = h("li");
  /** @param {DirectoryEntry} entry */
  const fill = (entry) =>
    redraw(element, entry, () => {
      const outcome = outcomeOf(entry);
      return [
        h("time.muted", moment(entry.at)),
        h("span.deed", h("strong", entry.by), " ", wordsFor(entry)),
        outcome && h("span.muted", outcome),
        canUndo(entry) && named(entry, entry.identity) && undoButton(entry.id),
      ];
    });
  return Object.assign(element, { fill });
}

/**
 * @param {DirectoryEntry} entry
 * @param {string | null} id
 */
const named = (entry, id) => (id && entry.labels[id] ? h("a", { href: identityLink(id) }, entry.labels[id]) : null);

/** @param {DirectoryEntry} entry */
function wordsFor(entry) {
  const [who, other] = [named(entry, entry.identity), named(entry, entry.other)];
  if (entry.action === "enrol" && entry.refused) return ["asked to enrol someone", ...(other ? [" who may be ", other] : [])];
  const { cast, person } = entry;
  const ofCast = cast && person && h("a", { href: personLink(cast, person) }, `Person ${person.slice(1)} of ${cast}`);
  // Once two are linked, both ids have one label.
  const isOne = other?.textContent === who?.textContent;
  const joined = ofCast || (!isOne && other) || "another identity";
  return WORDING[entry.action]?.(who ?? "someone now gone", joined, entry) ?? [entry.action];
}

/** @param {DirectoryEntry} entry */
function outcomeOf({ refused, undone, changed }) {
  if (refused === "confirm") return "Not done without confirming";
  if (refused) return "Refused";
  if (undone) return "Undone";
  return changed ? "" : "Changed nothing";
}
