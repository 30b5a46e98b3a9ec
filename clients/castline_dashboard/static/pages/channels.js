// The overview: every stream, with its latest picture and who is on air in it.
// @ts-nocheck

import { request } from "../api.js";
import { h, notice, setText } from "../dom.js";
import { chip } from "../faces.js";
import { latestPicture } from "../latest-picture.js";
import { LiveList } from "../list.js";
import { link } from "../routes.js";
import { counted, isUnixTime, moment, onAirIn } from "../text.js";

export function channelsPage() {
  const [grid, tally, empty] = [h("ul.channels"), h("p.muted"), notice()];
  const tiles = new LiveList(grid, tile, ({ cast, name }) => JSON.stringify([cast.name, name]));
  return {
    element: h("div", h("div.heading", h("h1", "Channels"), tally), grid, empty),
    async refresh() {
      const { casts } = await request("GET", "/v1/casts");
      const streams = casts.flatMap((cast) => cast.streams.map((stream) => ({ ...stream, cast })));
      const live = streams.filter((stream) => stream.live).length;
      tiles.show(streams);
      setText(tally, streams.length ? `${live} of ${streams.length} live` : "");
      empty.show(!streams.length && "Waiting for video", "Run castline watch on a video, or send shots to /v1/shots.");
      return live > 0;
    },
  };
}

function tile({ cast, name }) {
  const [state, people, nobody, footer] = [h("span.state"), h("div.chips"), h("p.nobody"), h("p.seen")];
  const chips = new LiveList(people, (person) => chip(cast.name, person));
  const title = h("h2", h("a", { href: link(cast.name) }, name));
  const picture = latestPicture();
  const element = h("li.channel", h("header", title, state), picture, people, nobody, footer);
  element.fill = (stream) => {
    // A file ends, and that is no fault. A feed has no end, unless it is taken off the list.
    const stopped = isUnixTime(stream.position) && !stream.ended ? "Stalled" : "Stopped";
    element.dataset.state = stream.live ? "live" : stopped.toLowerCase();
    setText(state, stream.live ? "Live" : stopped);
    picture.fill(stream);
    chips.show(onAirIn([stream]));
    people.hidden = !(nobody.hidden = stream.on_air.length > 0);
    setText(nobody, stream.live ? "Nobody on screen" : `No video since ${moment(stream.heard_at)}`);
    const shared = stream.cast.name === name ? "" : ` in ${stream.cast.name}`;
    setText(footer, `${counted(stream.cast.people, "person", "people")}${shared} · ${moment(stream.position)}`);
  };
  return element;
}
