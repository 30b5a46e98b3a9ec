// The ways in which an identity is worded and drawn.

import { isolated, named } from "../bidi.js";
import { h, setText } from "../dom.js";
import { face } from "../faces.js";
import { identityLink } from "../routes.js";
import { counted, duration, isOnAirInPerson, moment } from "../text.js";

/** @import { Identity } from "../models" */

/** @param {Pick<Identity, "id" | "name">} identity */
export const labelOf = ({ id, name }) => name ?? `Unnamed ${id.slice(1, 7)}`;

/** @param {Identity} identity */
export const pictureOf = ({ thumbnail, photos }) => thumbnail ?? photos.find((photo) => photo.url)?.url ?? null;

/** @param {Identity} identity */
export const castsOf = ({ people }) => [...new Set(people.map((member) => member.cast))];

/** @param {Identity} identity */
export const isOnInPerson = ({ people }) => people.some((member) => isOnAirInPerson(member.person));

/** @param {Identity} identity */
export function presenceOf(identity) {
  if (!identity.on_air) return "";
  return isOnInPerson(identity) ? "On air" : "On as a still";
}

/** @param {Identity} identity */
export function whenSeen({ people, last_seen }) {
  const now = new Set(people.filter((member) => member.person.on_air).map((member) => member.cast));
  if (now.size) return `Now on ${[...now].map(isolated).join(", ")}`;
  return last_seen === null ? "Not yet on air" : `Last seen ${moment(last_seen)}`;
}

/** @param {{ cast: string, stream: string }} where */
export const channelName = ({ cast, stream }) => (cast === stream ? stream : `${isolated(stream)} in ${isolated(cast)}`);

/**
 * @param {Identity} identity
 * @param {string} detail
 */
export function identityChip(identity, detail) {
  const words = h("span.words", named(labelOf(identity), "span.name"), " ", h("span.seen", detail), " ", h("span.seen", whenSeen(identity)));
  const element = h("a.chip", { href: identityLink(identity.id) }, face(pictureOf(identity)), words);
  element.classList.toggle("on-air", isOnInPerson(identity));
  element.classList.toggle("watched", identity.watched);
  return element;
}

/** @param {Identity} first */
export function identityCard({ id }) {
  const [portrait, tally, name] = [face(), h("span.tally"), named("", "h3.name")];
  const [time, unit, channels, traits, seen] = [h("span.time"), h("span.unit"), h("p.appearances"), h("p.seen"), h("p.seen")];
  const facts = h("div.facts", name, " ", h("p.screen-time", time, " ", unit), " ", channels, " ", seen, " ", traits);
  const element = h("li.card", { "data-identity": id }, h("a", { href: identityLink(id) }, portrait, tally, " ", facts));
  /** @param {Identity} identity */
  const fill = (identity) => {
    const casts = castsOf(identity).map(isolated);
    portrait.show(pictureOf(identity));
    element.classList.toggle("on-air", isOnInPerson(identity));
    element.classList.toggle("watched", identity.watched);
    name.classList.toggle("unnamed", !identity.name);
    tally.classList.toggle("off", !isOnInPerson(identity));
    setText(tally, presenceOf(identity));
    name.show(labelOf(identity));
    setText(time, duration(identity.screen_time));
    setText(unit, "on screen");
    setText(channels, casts.length > 1 ? `${counted(casts.length, "channel")}: ${casts.join(", ")}` : casts.join());
    channels.title = casts.join(", ");
    setText(seen, whenSeen(identity));
    setText(traits, Object.values(identity.attributes).map(isolated).join(" · "));
  };
  return Object.assign(element, { fill });
}
