// What a report comes to, what it is of, and how much of its range was really watched.

import { named, withNamesIsolated } from "../bidi.js";
import { h, redraw } from "../dom.js";
import { strip } from "../faces.js";
import { counted, moment } from "../text.js";
import { exactPercent, spelled } from "./wording.js";

/**
 * @import { AirtimeReport, ChannelCoverage } from "../models"
 * @import { Figure } from "./stacks.js"
 */

const WELL_WATCHED = 0.99;
const MOST_CHANNELS = 20;

/** @param {(figure: Figure) => void} open */
export function summary(open) {
  const [figures, statement, opener, channels] = [h("dl.headline"), h("div.statement"), h("summary"), h("div")];
  const coverage = h("details.coverage", opener, channels);
  return {
    element: h("section.panel.verdict", { "aria-label": "Summary" }, figures, statement, coverage),
    /** @param {AirtimeReport} report */
    show(report) {
      const { seconds, rows, watched_share } = report;
      const total = h("button.figure", { type: "button", title: "Show the appearances", onclick: () => open({ title: "Total", seconds, rows }) }, spelled(seconds));
      const meter = h("span.meter");
      meter.style.setProperty("--share", String(watched_share));
      redraw(figures, [seconds, watched_share, report.query], () => [
        h("div", h("dt", "Airtime"), h("dd", rows.length ? total : "None")),
        h(watched_share < WELL_WATCHED ? "div.watched.patchy" : "div.watched", h("dt", "Of the range watched"), h("dd", exactPercent(watched_share), meter)),
      ]);
      redraw(statement, report.statement, () => report.statement.map((sentence) => h("p", withNamesIsolated(sentence))));
      coverage.hidden = !report.coverage.length;
      opener.textContent = `When ${report.coverage.length === 1 ? "the channel was" : `each of the ${counted(report.coverage.length, "channel")} was`} watched`;
      redraw(channels, [report.coverage, report.start, report.end, report.query.zone], () => watchedStrips(report));
    },
  };
}

/** @param {AirtimeReport} report */
function watchedStrips({ coverage, start, end, query: { zone } }) {
  if (start === null || end === null) return [];
  /** @param {ChannelCoverage} channel */
  const row = ({ channel, watched, gaps }) => {
    const drawn = strip();
    drawn.show({ start, end, gaps, people: {}, stills: {} }, "");
    return h("li", named(channel, "span.name"), drawn, " ", h("span.muted", exactPercent(watched / (end - start))));
  };
  const leastWatched = coverage.toSorted((a, b) => a.watched - b.watched).slice(0, MOST_CHANNELS);
  const note = h("p.muted", "Hatching marks a gap.", coverage.length > MOST_CHANNELS && ` These are the ${MOST_CHANNELS} least watched, and the XLSX file has them all.`);
  return [note, h("ul.timeline", leastWatched.map(row)), h("p.scale.muted.of-channels", h("span", moment(start, zone)), h("span", moment(end, zone)))];
}
