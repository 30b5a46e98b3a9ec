// The overview: every stream, with its latest picture and who is on air in it.

import { request, withQuery } from "../api.js";
import { isolated, named } from "../bidi.js";
import { h, notice, setText } from "../dom.js";
import { latestPicture } from "../latest-picture.js";
import { LiveList } from "../list.js";
import { onAirRow, stateOf } from "../on-air.js";
import { link } from "../routes.js";
import { counted, moment } from "../text.js";

/**
 * @import { Cast, Stream } from "../models"
 * @typedef {Stream & { cast: Cast }} Channel
 */

export function channelsPage() {
  const [grid, tally, empty] = [h("ul.channels"), h("p.muted.live-count"), notice()];
  const tiles = new LiveList(grid, tile, (/** @type {Channel} */ { cast, name }) => JSON.stringify([cast.name, name]));
  return {
    element: h("div", h("div.heading", h("h1", "Channels"), tally), grid, empty),
    /** Resolves to the streams. */
    async refresh() {
      /** @type {{ casts: Cast[] }} */
      const { casts } = await request("GET", "/v1/casts");
      const streams = casts.flatMap((cast) => cast.streams.map((stream) => ({ ...stream, cast })));
      tiles.show(streams);
      setText(tally, streams.length ? `${streams.filter((stream) => stream.live).length} of ${streams.length} live` : "");
      empty.show(!streams.length && "Waiting for video", "Run castline watch on a video, or send shots to /v1/shots.");
      return streams;
    },
  };
}

/** @param {Channel} first */
function tile(first) {
  const [opener, state, footer] = [h("a", named(first.name, "span.name")), h("span.state"), h("p.seen")];
  const [picture, people] = [latestPicture(), onAirRow(first.cast.name)];
  const element = h("li.channel", h("header", h("h2", opener), state), picture, people, footer);
  /** @param {Channel} channel */
  const fill = (channel) => {
    const { cast, name, position } = channel;
    opener.href = withQuery(link(cast.name), { stream: cast.streams.length > 1 ? name : null });
    element.dataset.state = stateOf(channel).toLowerCase();
    setText(state, stateOf(channel));
    picture.fill(channel);
    people.fill([channel]);
    setText(footer, `${counted(cast.people, "person", "people")}${cast.name === name ? "" : ` in ${isolated(cast.name)}`} · ${moment(position)}`);
  };
  return Object.assign(element, { fill });
}
