// The appearances behind a figure of a report.

import { inWords, withQuery } from "../api.js";
import { appearanceTile } from "../appearance-tile.js";
import { isolated, named } from "../bidi.js";
import { button, h, setText } from "../dom.js";
import { LiveList } from "../list.js";
import { Pager } from "../pager.js";
import { personLink } from "../routes.js";
import { counted } from "../text.js";
import { Asker, wasCancelled } from "./asker.js";
import { spelled, titleOf } from "./wording.js";

/**
 * @import { AirtimeReport, AirtimeRow, CountedAppearance, CountedAppearances, ShownAppearance } from "../models"
 * @import { Figure } from "./stacks.js"
 */

const PAGE = 36;
const MOST_PARTS = 500;
const LONGEST_QUERY = 6000; // A proxy may refuse an address of over 8 KB.

export function behindPart() {
  /** @type {Asker<CountedAppearances>} */
  const asker = new Asker();
  /** @type {ShownAppearance[]} */
  let latestFirst = [];
  let zone = "UTC";
  /** @type {Element | null} */
  let opener = null;
  const [title, facts, grid] = [h("h2", { tabIndex: -1, dir: "auto" }), h("p.muted"), h("ul.appearance-grid")];
  const tiles = new LiveList(grid, tile, (/** @type {CountedAppearance} */ each) => JSON.stringify([each.cast, each.person, each.id]));
  const pager = new Pager(PAGE, tiles);
  const part = h("select", { "aria-label": "Part of the figure", onchange: pager.startOver });
  const closer = button("Close", () => {
    element.hidden = true;
    if (opener instanceof HTMLElement) opener.focus();
  });
  const element = h("section.panel.behind", { hidden: true, "aria-label": "Appearances behind the figure" }, h("header", h("div.words", title, facts), closer), part, grid, pager.element);

  /** @param {CountedAppearance & ShownAppearance} first */
  function tile(first) {
    const who = Object.assign(named(first.name, "a.seen"), { href: personLink(first.cast, first.person) });
    const where = [first.channel, first.programme].map((text) => text && named(text, "span.seen"));
    return appearanceTile(first, () => async () => latestFirst, who, ...where.filter((each) => each instanceof HTMLElement));
  }

  async function refresh() {
    if (element.hidden) return;
    try {
      const page = await pager.load((paging) => asker.get(`${withQuery("/v1/airtime/appearances", paging)}&${part.value}`));
      const shown = page.appearances.map((each) => ({ ...each, ...countedPart(each), stream: each.channel, frame_time: null, zone }));
      latestFirst = shown.toSorted((a, b) => b.end - a.end);
      tiles.show(shown);
      setText(facts, `${part.selectedOptions[0].dataset.airtime} in ${counted(page.total, "appearance")}`);
    } catch (error) {
      if (!wasCancelled(error)) setText(facts, inWords(error));
    }
  }

  return {
    element,
    refresh,
    close: () => void (element.hidden = true),
    /**
     * A figure that sums several rows offers each of them too.
     * @param {Figure} figure
     * @param {AirtimeReport} report
     */
    open({ title: words, rows, seconds, isPatchwork }, report) {
      /** @type {(label: string, query: string, time: number) => HTMLOptionElement} */
      const option = (label, query, time) => h("option", { value: query, "data-airtime": spelled(time) }, `${isolated(label)}: ${spelled(time)}`);
      const whole = rows.length === report.rows.length ? withQuery("", report.query).slice(1) : !isPatchwork && unionOf(rows);
      const parts = rows.length > 1 ? rows.toSorted((a, b) => b.seconds - a.seconds).slice(0, MOST_PARTS) : [];
      part.replaceChildren(...parts.map((row) => option(titleOf(row, report.query.by), row.behind, row.seconds)));
      if (whole) part.prepend(option("All of it", whole, seconds));
      part.selectedIndex = 0;
      part.hidden = part.length < 2;
      [opener, zone, element.hidden] = [document.activeElement, report.query.zone, false];
      setText(title, words);
      setText(facts, "Looking…");
      tiles.clear();
      pager.startOver();
      title.focus({ preventScroll: true });
      refresh().then(() => element.scrollIntoView({ block: "nearest" }));
    },
  };
}

/**
 * The player begins where the appearance begins to count, such as after an advert break.
 * @param {CountedAppearance} appearance
 */
const countedPart = ({ spans }) => (spans.length ? { start: spans[0][0], end: spans[spans.length - 1][1] } : {});

/**
 * The query for several rows at once, since any one value of a filter will do. Null if it is too long for an address.
 * @param {AirtimeRow[]} rows
 */
function unionOf(rows) {
  const query = [...new Set(rows.flatMap((row) => row.behind.split("&")))].join("&");
  return rows.length === 1 || query.length <= LONGEST_QUERY ? query : null;
}
