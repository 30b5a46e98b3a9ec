// When an identity was on: a timeline with a row for each channel, and the appearances, for one time range.

import { keepInAddress } from "../address.js";
import { appearanceTile } from "../appearance-tile.js";
import { named } from "../bidi.js";
import { directoryGet, identityRoute } from "../directory/api.js";
import { channelName } from "../directory/views.js";
import { h, section, setText } from "../dom.js";
import { LiveList } from "../list.js";
import { offerOptions } from "../options.js";
import { Pager } from "../pager.js";
import { showTime } from "../player/player.js";
import { playableStrip } from "../player/playhead.js";
import { identityReel } from "../player/reel.js";
import { RangePicker } from "../range/picker.js";
import { link, personLink } from "../routes.js";
import { duration, moment } from "../text.js";

/** @import { CastAppearance, CastAppearances, Channel, Identity, IdentityTimeline } from "../models" */
/** @import { Reel } from "../player/reel.js" */

const PAGE = 36;

/** @param {Pick<Channel, "cast" | "stream">} channel */
const keyOf = ({ cast, stream }) => JSON.stringify({ cast, stream });

/** @param {string} id */
export function airtimePart(id) {
  const [grid, none] = [h("ul.appearance-grid"), h("p.muted", "They were not on in this range.")];
  let filters = {};
  const tile = (/** @type {CastAppearance} */ first) => linkedTile(first, () => identityReel(id, filters));
  const tiles = new LiveList(grid, tile, (/** @type {CastAppearance} */ each) => JSON.stringify([each.cast, each.person, each.id]));
  const pager = new Pager(PAGE, tiles);
  const picker = new RangePicker(pager.startOver);
  const [rows, from, to] = [h("ul.timeline"), h("span"), h("span")];
  const channel = h("select", { "aria-label": "Channel", onchange: pager.startOver });
  const followAddress = keepInAddress({ range: picker, channel }, pager.startOver);
  const legend = h("span.legend", h("span.key.in-person", "In person"), h("span.key.still", "As a still"));
  const channels = new LiveList(rows, (/** @type {Channel} */ first) => channelRow(id, first), keyOf);
  const timeline = section("Timeline", h("div.toolbar", picker.element), rows, h("p.scale.muted.of-channels", from, legend, to));
  const appearances = section("Appearances", h("div.toolbar", channel), grid, none, pager.element);

  /** @param {Identity} identity */
  async function refresh(identity) {
    timeline.hidden = appearances.hidden = identity.last_seen === null;
    if (identity.last_seen === null) return;
    picker.follow(identity.last_seen);
    followAddress();
    const { start, end } = picker.range;
    /** @type {IdentityTimeline} */
    const drawn = await directoryGet(identityRoute(id, "timeline"), { start, end });
    offerOptions(channel, "All channels", drawn.channels.map(channelName));
    const chosen = drawn.channels.find((each) => channelName(each) === channel.value);
    filters = { start, end, cast: chosen?.cast, stream: chosen?.stream };
    /** @type {CastAppearances} */
    const page = await pager.load((paging) => directoryGet(identityRoute(id, "appearances"), { ...filters, ...paging }));
    channels.show(drawn.channels.map((each) => ({ ...each, start: drawn.start, end: drawn.end })));
    legend.hidden = !drawn.channels.some((each) => each.stills.length);
    setText(from, moment(drawn.start));
    setText(to, moment(drawn.end));
    tiles.show(page.appearances);
    none.hidden = page.total > 0;
  }

  return { timeline, appearances, refresh };
}

/**
 * @param {string} identity
 * @param {Channel} channel
 */
function channelRow(identity, channel) {
  const reel = identityReel(identity, { cast: channel.cast, stream: channel.stream });
  const airtime = playableStrip(channel, (time, slack) => showTime(reel, time, slack));
  const [total, name] = [h("span.muted"), channelName(channel)];
  const element = h("li", Object.assign(named(name, "a.name"), { href: link(channel.cast) }), airtime, " ", total);
  /** @param {Channel & { start: number, end: number }} now */
  const fill = ({ start, end, spans, stills, screen_time }) => {
    airtime.show({ start, end, people: { them: spans }, stills: { them: stills }, gaps: [] }, "them");
    setText(total, duration(screen_time));
  };
  return Object.assign(element, { fill });
}

/**
 * @param {CastAppearance} first
 * @param {() => Reel} reel
 */
function linkedTile(first, reel) {
  const name = channelName(first);
  return appearanceTile(first, reel, h("a.seen", { href: personLink(first.cast, first.person), title: `Their page on ${name}` }, name));
}
