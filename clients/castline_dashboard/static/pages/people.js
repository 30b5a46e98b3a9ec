// A cast: who is on air, then a card for each person, by time in person.

import { keepInAddress } from "../address.js";
import { MAX_PAGE, castApi } from "../api.js";
import { isolated, named } from "../bidi.js";
import { button, h, notice, setText } from "../dom.js";
import { downloadLink, rangeInName } from "../download.js";
import { card } from "../faces.js";
import { LiveList } from "../list.js";
import { onAirRow } from "../on-air.js";
import { offerStreams } from "../options.js";
import { RangePicker } from "../range/picker.js";
import { reportLink } from "../reports/address.js";
import { moment } from "../text.js";
import { wakeUp } from "../wake.js";

/** @import { Cast, People, Person, Stream, Timeline } from "../models" */

const PAGE = 60;
const MAX_TIMELINES = 200;
const SHOWN = { "": "Listed", unlisted: "With passers-by", hidden: "Hidden and junk" };
const FILES = [["CSV", "report.csv", "csv"], ["JSON", "report", "json"], ["Captions", "captions.vtt", "vtt"]];

/** @param {string} name */
export function peoplePage(name) {
  const api = castApi(name);
  const [grid, empty, shown, scale] = [h("ol.cards"), notice(), h("span"), h("span.muted")];
  const cards = new LiveList(grid, (/** @type {Person & { timeline?: Timeline }} */ person) => card(name, person));
  let limit = PAGE;
  const startOver = () => {
    limit = PAGE;
    wakeUp();
  };
  const search = h("input", { type: "search", placeholder: "Search by name", "aria-label": "Search by name", maxLength: 200 });
  const whom = h("select", { "aria-label": "Show" }, Object.entries(SHOWN).map(([flag, label]) => new Option(label, flag)));
  const former = h("input", { type: "checkbox" });
  let formerChosen = false;
  former.onchange = () => {
    formerChosen = true;
    startOver();
  };
  const stream = h("select", { "aria-label": "Stream", hidden: true });
  search.oninput = whom.onchange = stream.onchange = startOver;
  const picker = new RangePicker(() => {
    if (!formerChosen) former.checked = isRanged();
    startOver();
  });
  const isRanged = () => Object.values(picker.range).some((time) => time !== null);
  const followAddress = keepInAddress({ q: search, show: whom, range: picker, stream, former });
  formerChosen = former.checked !== isRanged();
  const where = () => ({ ...picker.range, stream: stream.value || null });
  const filters = () => ({ ...where(), ...(whom.value && { [whom.value]: true }), q: search.value.trim() || null });
  const query = () => ({ ...filters(), former: former.checked }); // Always given, since a list and a report differ in its default.
  const [csv, json, captions] = FILES.map(([label, route, suffix]) =>
    downloadLink(label, picker, () => ({ url: api.url(route, query()), name: `${name} ${rangeInName(picker)}.${suffix}` })),
  );
  const fullReport = h("a.button", { href: "#", title: "Open this cast and range under Reports" }, "Chart and XLSX…");
  fullReport.onfocus = fullReport.onpointerenter = fullReport.onclick = () => {
    fullReport.href = reportLink({ ...picker.choice, cast: [name], channel: stream.value ? [stream.value] : [] });
  };
  const downloads = h("div.downloads", h("span.muted", "Report"), csv, json, captions, fullReport);
  const more = button("Show more", () => {
    limit = Math.min(2 * limit, MAX_PAGE);
    wakeUp();
  });
  const summary = castSummary(name);
  const head = h("div.heading", h("h2", "By time in person"), scale);
  const toolbar = h("div.toolbar", search, whom, picker.element, stream, h("label.check", former, "Former people"), downloads);
  /** @type {Map<string, Timeline>} */
  const timelines = new Map();

  /**
   * Only the cards in sight get a fresh timeline, so that a long page costs no more than a short one.
   * @type {(people: Person[], asked: object) => Promise<Timeline>}
   */
  async function timelinesOf(people, asked) {
    const items = grid.children;
    const above = items.length ? Math.max(0, -grid.getBoundingClientRect().top / grid.offsetHeight) : 0;
    const first = Math.max(0, Math.floor((above || 0) * items.length) - PAGE);
    const person = people.slice(first, first + MAX_TIMELINES).map(({ id }) => id);
    /** @type {Timeline} */
    const timeline = await api.get("timeline", { ...asked, person });
    timelines.clear();
    for (const id of person) timelines.set(id, timeline);
    return timeline;
  }

  return {
    element: h("div", summary, toolbar, head, grid, h("p.more", shown, more), empty),
    /** @param {Cast} cast */
    async refresh(cast) {
      followAddress();
      const streams = offerStreams(stream, cast.streams);
      summary.fill(cast, streams);
      picker.follow(Math.max(0, ...streams.map((each) => each.position)));
      captions.hidden = cast.streams.length > 1 && !stream.value;
      const asked = where();
      /** @type {People} */
      const page = await api.get("people", { ...query(), order: "in_person", limit });
      const timeline = page.people.length > 0 && (await timelinesOf(page.people, asked));
      cards.show(page.people.map((person) => ({ ...person, timeline: timelines.get(person.id) })));
      head.hidden = grid.hidden = !timeline;
      if (timeline) setText(scale, `Timelines from ${moment(timeline.start)} to ${moment(timeline.end)}`);
      const partial = page.next_offset !== null;
      setText(shown, partial ? `Showing ${page.people.length} of ${page.total.toLocaleString("en")}` : "");
      more.hidden = !partial || limit === MAX_PAGE;
      const [title, text] = whyEmpty(cast, filters(), former.checked);
      empty.show(!timeline && title, text);
    },
  };
}

/** @type {(cast: Cast, filters: object, withFormer: boolean) => [title: string, text: string]} */
function whyEmpty(cast, filters, withFormer) {
  if (Object.values(filters).some((value) => value !== null)) {
    return ["Nobody matches", `Try another name or range${withFormer ? "" : ", or add former people"}.`];
  }
  if (cast.streams.some((stream) => stream.live)) {
    return ["No faces yet", "Video is arriving. People appear here once they are seen clearly."];
  }
  return ["No faces found", "Nobody was seen clearly enough to be listed, and no more video is arriving."];
}

/** @param {string} name */
function castSummary(name) {
  const [count, label, figure, where, people] = [h("dd"), h("dt"), h("dd"), h("h2.seen"), onAirRow(name)];
  const figures = h("dl.figures", h("div", h("dt", "People"), count), h("div", label, figure));
  const now = h("section.now", { "aria-label": "On air now" }, where, people);
  const element = h("section.summary", h("div.overview", named(name, "h1"), figures), now);
  /** @type {(cast: Cast, chosen: Stream[]) => void} */
  const fill = (cast, streams) => {
    const live = streams.filter((stream) => stream.live).length;
    setText(count, cast.people.toLocaleString("en"));
    setText(label, streams.length === 1 ? "Stream time" : "Live streams");
    setText(figure, streams.length === 1 ? moment(streams[0].position) : `${live} of ${streams.length}`);
    setText(where, streams.length < cast.streams.length ? `On air now in ${isolated(streams[0].name)}` : "On air now");
    people.fill(streams);
  };
  return Object.assign(element, { fill });
}
