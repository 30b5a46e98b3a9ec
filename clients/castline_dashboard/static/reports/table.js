// A report's rows and their total. Each figure opens its appearances.

import { button, h, redraw } from "../dom.js";
import { Pager } from "../pager.js";
import { identityLink } from "../routes.js";
import { exactPercent, headingOf, labelOf, spelled, titleOf, valueOf } from "./wording.js";

/**
 * @import { AirtimeReport, AirtimeRow } from "../models"
 * @import { Figure } from "./stacks.js"
 */

const PAGE = 50;

/** @param {(figure: Figure) => void} open */
export function table(open) {
  const grid = h("table.figures-table");
  const pager = new Pager(PAGE, { letGo() {} });

  /** @type {(figure: Figure, text: string) => HTMLElement} */
  const figureCell = (figure, text) => h("td.number", Object.assign(button(text, () => open(figure), ".figure"), { title: "Show the appearances" }));

  /** @type {(row: AirtimeRow, report: AirtimeReport) => HTMLElement} */
  function line(row, { seconds, query: { by } }) {
    const figure = { title: titleOf(row, by), seconds: row.seconds, rows: [row] };
    const figures = [spelled(row.seconds), exactPercent(row.seconds / seconds), row.appearances.toLocaleString("en")];
    return h("tr", by.map((grouping) => groupCell(row, grouping)), figures.map((text) => figureCell(figure, text)));
  }

  return {
    element: h("section.block", h("h2", "Figures"), h("div.sideways", grid), pager.element),
    startOver: pager.startOver,
    /** @param {AirtimeReport} report */
    async show(report) {
      const { by } = report.query;
      const { rows } = await pager.load(async ({ offset, limit }) => ({ total: report.rows.length, rows: report.rows.slice(offset, offset + limit) }));
      const total = { title: "Total", seconds: report.seconds, rows: report.rows };
      const headings = [...by.map((grouping) => h("th", { scope: "col" }, h("bdi", headingOf(grouping)))), ...["Airtime", "Share", "Appearances"].map((name) => h("th.number", { scope: "col" }, name))];
      redraw(grid, [rows, report.seconds, report.query], () => [
        h("thead", h("tr", headings)),
        h("tbody", rows.map((row) => line(row, report))),
        h("tfoot", h("tr", h("th", { scope: "row", colSpan: by.length }, "Total"), figureCell(total, spelled(report.seconds)), h("td", { colSpan: 2 }))),
      ]);
    },
  };
}

/**
 * @param {AirtimeRow} row
 * @param {string} grouping
 */
function groupCell(row, grouping) {
  const label = h("bdi", labelOf(row, grouping));
  if (grouping === "person" && row.identity) return h("td", h("a", { href: identityLink(row.identity) }, label));
  return h(valueOf(row, grouping) === null ? "td.muted" : "td", label);
}
