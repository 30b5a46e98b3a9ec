// Airtime across channels, as a client would be handed it. The address holds the whole question.

import { ApiError, inWords, withQuery } from "../api.js";
import { recentCasts } from "../directory/api.js";
import { h, notice } from "../dom.js";
import { downloadLink } from "../download.js";
import { questionInAddress, reportLink } from "../reports/address.js";
import { Asker, wasCancelled } from "../reports/asker.js";
import { behindPart } from "../reports/behind.js";
import { chart } from "../reports/chart.js";
import { reportForm } from "../reports/form.js";
import { schedulePanel } from "../reports/schedule-panel.js";
import { summary } from "../reports/summary.js";
import { table } from "../reports/table.js";
import { currentRoute } from "../routes.js";
import { wakeUp } from "../wake.js";

/**
 * @import { AirtimeChoices, AirtimeReport } from "../models"
 * @import { Figure } from "../reports/stacks.js"
 */

const FILES = {
  Report: { XLSX: "airtime.xlsx", CSV: "airtime.csv" },
  Appearances: { CSV: "airtime/appearances.csv", Parquet: "airtime/appearances.parquet", "Timeline (OTIO)": "airtime/appearances.otio" },
};

const isHere = () => currentRoute().page === "reports";

export function reportsPage() {
  /** @type {[Asker<AirtimeReport>, Asker<AirtimeChoices>]} */
  const [reports, choices] = [new Asker(), new Asker()];
  /** @type {AirtimeReport | null} */
  let shown = null;
  let [addressInForm, addressOfReport] = ["", ""];

  const form = reportForm(() => {
    // A field may be done only because the analyst has gone to another page.
    if (isHere()) location.hash = reportLink(form.question);
    addressInForm = isHere() ? location.hash : "";
  });
  const behind = behindPart();
  const open = (/** @type {Figure} */ figure) => shown && behind.open(figure, shown);
  const [verdict, drawing, figures, empty] = [summary(open), chart(open), table(open), notice()];
  const results = h("div.results-of-report", { hidden: true }, verdict.element, drawing.element, behind.element, figures.element);
  const schedule = schedulePanel(() => form.question.zone, () => {
    reports.forget();
    choices.forget();
    wakeUp();
  });
  const downloads = Object.entries(FILES).map(([title, files]) => {
    const links = Object.entries(files).map(([label, route]) => downloadLink(label, form.picker, () => ({ url: withQuery(`/v1/${route}`, form.query) })));
    return h("div.downloads", { role: "group", "aria-label": `Download ${title.toLowerCase()}` }, h("span.muted", title), links);
  });

  async function showReport() {
    if (addressOfReport !== addressInForm) {
      [addressOfReport, results.ariaBusy] = [addressInForm, "true"];
      if (results.hidden) empty.show("Counting…", "A long range takes a moment.");
      behind.close();
      figures.startOver();
    }
    try {
      const report = await reports.get(withQuery("/v1/airtime", form.query), addressOfReport);
      [results.hidden, results.ariaBusy] = [false, "false"];
      drawing.element.hidden = figures.element.hidden = !report.rows.length;
      if (report !== shown) verdict.show(report);
      if (report !== shown && report.rows.length) drawing.show(report);
      shown = report;
      const [title, text] = whyEmpty(report);
      empty.show(!report.rows.length && title, text);
      await Promise.all([figures.show(report), behind.refresh()]);
    } catch (error) {
      const wasAway = !(error instanceof ApiError) || error.code === "unavailable";
      if (wasCancelled(error) || (wasAway && results.ariaBusy === "false")) return; // The same question's last answer stays.
      results.hidden = true;
      empty.show("This report cannot be made", inWords(error));
    }
  }

  return {
    slow: true,
    element: h("div.reports", h("div.heading", h("h1", "Reports"), h("div.toolbar", downloads)), form.element, results, empty, schedule.element),
    async refresh() {
      const offered = await Promise.all([choices.get("/v1/airtime/choices"), recentCasts()]).catch((error) => (wasCancelled(error) ? null : Promise.reject(error)));
      if (!offered || !isHere()) return;
      if (location.hash !== addressInForm) [addressInForm, form.question] = [location.hash, questionInAddress()];
      form.offer(...offered);
      schedule.refresh();
      showReport(); // Not awaited, so that a long count holds up neither the controls nor the other tabs.
    },
  };
}

/** @param {AirtimeReport} report */
function whyEmpty({ coverage, query }) {
  if (coverage.some((channel) => channel.watched > 0)) return ["No airtime to report", "Nobody who matches the filters was on. Try a longer range, or fewer filters."];
  const isNarrowed = query.start !== null || query.end !== null || query.channel.length + query.cast.length > 0;
  if (isNarrowed) return ["Nothing was watched in this range", "Choose another range or other channels. “All time” shows what there is."];
  return ["Nothing has been watched yet", "Reports fill as video arrives."];
}
