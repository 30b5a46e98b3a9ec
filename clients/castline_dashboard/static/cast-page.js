// Draws one cast: its figures, who is on air, and the cards.

import { MAX_PAGE } from "./api.js";
import { PersonList } from "./person-list.js";
import { fillCard, fillChip } from "./person.js";
import { moment, setText } from "./text.js";

const $ = (id) => document.getElementById(id);
const cards = new PersonList($("cards"), $("card"), fillCard, (held) => ($("held").hidden = !held));
const chips = new PersonList($("on-air"), $("chip"), fillChip);
cards.holdUnderPointer();

let life = null;

export const isLive = (cast) => cast.streams.some((stream) => stream.live);

export function showCast(cast, page, onAir) {
  // Ids mean other people in another cast, or after a reset.
  const pageLife = JSON.stringify([page.cast, page.epoch]);
  if (pageLife !== life) for (const list of [cards, chips]) list.clear();
  life = pageLife;

  showSummary(cast, page.total, onAir.people);
  if (page.total === 0) {
    if (isLive(cast)) showNotice("No faces yet", "Video is arriving. People appear here once they are seen clearly.");
    else showNotice("No faces found", "Nobody was seen clearly enough to be listed, and no more video is arriving.");
  } else {
    $("notice").hidden = true;
    $("ranking").hidden = false;
  }
  cards.show(page.people);
  const partial = page.next_offset !== null;
  setText($("shown"), partial ? `Showing ${page.people.length} of ${page.total.toLocaleString("en")}` : "");
  $("more").hidden = !partial || page.people.length >= MAX_PAGE;
}

/** `wanted` is the cast that the address asks for, if it names one. */
export function showNoCast(wanted) {
  $("summary").hidden = true;
  document.title = "Castline";
  if (wanted) showNotice(`No cast named “${wanted}”`, "It will appear here when its first shot arrives.");
  else showNotice("Waiting for video", "Run castline watch on a video, or send shots to /v1/shots.");
}

function showSummary(cast, people, onAir) {
  $("summary").hidden = false;
  document.title = `${cast.name} · Castline`;
  setText($("cast-name"), cast.name);
  setText($("people-count"), people.toLocaleString("en"));
  const { streams } = cast;
  const [label, figure] =
    streams.length === 1
      ? ["Stream time", moment(streams[0].position)]
      : ["Live streams", `${streams.filter((stream) => stream.live).length} of ${streams.length}`];
  setText($("stream-label"), label);
  setText($("stream-figure"), figure);

  chips.show(onAir.toSorted((one, other) => one.on_air_since - other.on_air_since));
  $("on-air").hidden = onAir.length === 0;
  $("nobody").hidden = onAir.length > 0;
  setText($("nobody"), isLive(cast) ? "Nobody on screen" : "The video has ended or stalled");
}

function showNotice(title, text) {
  $("ranking").hidden = true;
  $("notice").hidden = false;
  setText($("notice-title"), title);
  setText($("notice-text"), text);
}
