// Cards of identities, with a search and pages.

import { keepInAddress } from "../address.js";
import { h, notice } from "../dom.js";
import { LiveList } from "../list.js";
import { Pager } from "../pager.js";
import { directoryGet } from "./api.js";
import { identityCard } from "./views.js";

/** @import { Identities } from "../models" */

const PAGE = 48;

/**
 * @param {object} selection What the list always asks for.
 * @param {[title: string, text: string]} whenEmpty
 * @param {HTMLElement} link It goes at the end of the toolbar.
 */
export function identityList(selection, whenEmpty, link) {
  const [grid, empty] = [h("ol.cards"), notice()];
  const cards = new LiveList(grid, identityCard);
  const pager = new Pager(PAGE, cards);
  const search = h("input", { type: "search", placeholder: "Search by name", "aria-label": "Search by name", maxLength: 200 });
  const watched = h("input", { type: "checkbox" });
  search.oninput = watched.onchange = pager.startOver;
  const followAddress = keepInAddress({ q: search, watched }, pager.startOver);
  const toolbar = h("div.toolbar", search, h("label.check", watched, "Only watched"), h("div.downloads", link));
  return {
    element: h("div", toolbar, grid, pager.element, empty),
    /** Resolves to how many there are, or to null while a filter hides some. */
    async refresh() {
      followAddress();
      const filters = { q: search.value.trim() || null, watched: watched.checked || null };
      const isFiltered = Boolean(filters.q || filters.watched);
      /** @type {Identities} */
      const page = await pager.load((paging) => directoryGet("identities", { ...selection, ...filters, ...paging }));
      cards.show(page.identities);
      const [title, text] = isFiltered ? ["Nobody matches", "Try another name, or all who are not watched too."] : whenEmpty;
      empty.show(!page.total && title, text);
      return isFiltered ? null : page.total;
    },
  };
}
