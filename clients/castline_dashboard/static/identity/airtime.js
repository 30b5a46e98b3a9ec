// When an identity was on: a timeline with a row for each channel, and the appearances, for one time range.

import { directoryGet, identityRoute } from "../directory/api.js";
import { channelName } from "../directory/views.js";
import { h, redraw, section, setText } from "../dom.js";
import { face, strip } from "../faces.js";
import { LiveList } from "../list.js";
import { Pager } from "../pager.js";
import { rangeFault, rangePicker } from "../range.js";
import { link, personLink } from "../routes.js";
import { SURE, duration, howSure, moment } from "../text.js";

/** @import { CastAppearance, CastAppearances, Channel, Identity, IdentityTimeline } from "../models" */

const PAGE = 36;

/** @param {Pick<Channel, "cast" | "stream">} channel */
const keyOf = ({ cast, stream }) => JSON.stringify({ cast, stream });

/** @param {string} id */
export function airtimePart(id) {
  const [grid, none] = [h("ul.appearance-grid"), h("p.muted", "They were not on in this range.")];
  const tiles = new LiveList(grid, appearanceTile, (/** @type {CastAppearance} */ each) => JSON.stringify([each.cast, each.person, each.id]));
  const pager = new Pager(PAGE, tiles);
  const [range, fault] = [rangePicker(pager.startOver), h("span.fault")];
  const [rows, from, to] = [h("ul.timeline"), h("span"), h("span")];
  const channel = h("select", { "aria-label": "Channel", onchange: pager.startOver });
  const legend = h("span.legend", h("span.key.in-person", "In person"), h("span.key.still", "As a still"));
  const channels = new LiveList(rows, channelRow, keyOf);
  const timeline = section("Timeline", h("div.toolbar", range, fault), rows, h("p.scale.muted.of-channels", from, legend, to));
  const appearances = section("Appearances", h("div.toolbar", channel), grid, none, pager.element);

  /** @param {Channel[]} offered */
  function offerChannels(offered) {
    const [chosen, keys] = [channel.value, offered.map(keyOf)];
    redraw(channel, keys.toSorted(), () => [
      new Option("All channels", ""),
      ...offered.map((each, at) => new Option(channelName(each), keys[at], false, keys[at] === chosen)),
    ]);
  }

  /** @param {Identity} identity */
  async function refresh(identity) {
    timeline.hidden = appearances.hidden = identity.last_seen === null;
    if (identity.last_seen === null) return;
    const { start, end } = range.query({ streams: [{ name: "", position: identity.last_seen }] });
    setText(fault, rangeFault({ start, end })?.join(". ") ?? "");
    if (fault.textContent) return;
    /** @type {IdentityTimeline} */
    const drawn = await directoryGet(identityRoute(id, "timeline"), { start, end });
    offerChannels(drawn.channels);
    const query = { start, end, ...JSON.parse(channel.value || "{}") };
    /** @type {CastAppearances} */
    const page = await pager.load((paging) => directoryGet(identityRoute(id, "appearances"), { ...query, ...paging }));
    channels.show(drawn.channels.map((each) => ({ ...each, start: drawn.start, end: drawn.end })));
    legend.hidden = !drawn.channels.some((each) => each.stills.length);
    setText(from, moment(drawn.start));
    setText(to, moment(drawn.end));
    tiles.show(page.appearances);
    none.hidden = page.total > 0;
  }

  return { timeline, appearances, refresh };
}

/** @param {Channel} channel */
function channelRow(channel) {
  const [airtime, total, name] = [strip(), h("span.muted"), channelName(channel)];
  const element = h("li", h("a.name", { href: link(channel.cast), title: name }, name), airtime, " ", total);
  /** @param {Channel & { start: number, end: number }} now */
  const fill = ({ start, end, spans, stills, screen_time }) => {
    airtime.show({ start, end, people: { them: spans }, stills: { them: stills }, gaps: [] }, "them");
    setText(total, duration(screen_time));
  };
  return Object.assign(element, { fill });
}

/** @param {CastAppearance} first */
function appearanceTile(first) {
  const [portrait, kind, when, length, sureness] = [face(), h("span.tally.off"), h("span.name"), h("span.seen"), h("span.confidence")];
  const where = h("span.seen", { title: channelName(first) }, channelName(first));
  const detail = h("span.seen", length, sureness);
  const tile = h("a.appearance", { href: personLink(first.cast, first.person) }, portrait, kind, " ", when, " ", where, " ", detail);
  /** @param {CastAppearance} appearance */
  const fill = ({ thumbnail, start, end, still, confidence }) => {
    tile.classList.toggle("still", still);
    tile.classList.toggle("doubtful", confidence !== null && confidence < SURE);
    portrait.show(thumbnail);
    setText(kind, still ? "Still" : "");
    setText(when, moment(start));
    setText(length, duration(end - start));
    setText(sureness, confidence === null ? "" : ` · ${howSure(confidence)}`);
  };
  return Object.assign(h("li", tile), { fill });
}
