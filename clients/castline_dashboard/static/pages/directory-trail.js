// Who corrected the directory or the gallery, and when.

import { directoryGet } from "../directory/api.js";
import { canUndo, undoButton } from "../directory/corrections.js";
import { h, notice, redraw } from "../dom.js";
import { LiveList } from "../list.js";
import { Pager } from "../pager.js";
import { identityLink } from "../routes.js";
import { moment } from "../text.js";

/** @import { DirectoryEntry, DirectoryTrail } from "../models" */
/** @typedef {HTMLElement | string} Words */

const PAGE = 50;

/** @type {Record<string, (who: Words, other: Words | null) => Words[]>} */
const WORDING = {
  enrol: (who) => ["enrolled ", who],
  name: (who) => ["changed the name of ", who],
  watch: (who) => ["began or stopped watching ", who],
  attributes: (who) => ["changed the attributes of ", who],
  remove_photo: (who) => ["removed a photo of ", who],
  link: (who, other) => ["linked ", other ?? "someone", " to ", who],
  unlink: (who, other) => ["unlinked ", other ?? "someone", " from ", who],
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
      /** @param {string | null} id */
      const named = (id) => (id && entry.labels[id] ? h("a", { href: identityLink(id) }, entry.labels[id]) : null);
      const words = WORDING[entry.action]?.(named(entry.identity) ?? "someone now gone", named(entry.other)) ?? [entry.action];
      const outcome = outcomeOf(entry);
      return [
        h("time.muted", moment(entry.at)),
        h("span.deed", h("strong", entry.by), " ", words),
        outcome && h("span.muted", outcome),
        canUndo(entry) && named(entry.identity) && undoButton(entry.id),
      ];
    });
  return Object.assign(element, { fill });
}

/** @param {DirectoryEntry} entry */
function outcomeOf({ refused, undone, changed }) {
  if (refused) return "Refused";
  if (undone) return "Undone";
  return changed ? "" : "Changed nothing";
}
