// The player's own timeline: a row for each person who is on in the clip.

import { named } from "../bidi.js";
import { h, redraw } from "../dom.js";
import { personLink } from "../routes.js";
import { moment, nameOf } from "../text.js";
import { playableStrip } from "./playhead.js";

/** @import { Boxed, Span, Stretch } from "../models" */

/** @param {(time: number) => void} seek */
export function lineup(seek) {
  const element = h("div.lineup", { role: "group", "aria-label": "Who is on in the clip" });

  /**
   * @param {{ cast: string } & Stretch} stretch
   * @param {Boxed[]} people
   * @param {string} subject
   */
  function show(stretch, people, subject) {
    const { cast, start, end } = stretch;
    const rows = people
      .map(({ person, tracks }) => ({ id: person.id, name: nameOf(person), spans: tracks.map((each) => /** @type {Span} */ ([Math.max(each.start, start), each.end])) }))
      .toSorted((a, b) => Number(b.id === subject) - Number(a.id === subject) || a.spans[0][0] - b.spans[0][0]);
    /** @param {(typeof rows)[number]} row */
    const drawn = ({ id, name, spans }) => {
      const airtime = playableStrip(stretch, seek);
      airtime.show({ start, end, people: { [id]: spans }, stills: {}, gaps: [] }, id);
      airtime.title = "Go to this time";
      return h(id === subject ? "li.subject" : "li", Object.assign(named(name, "a.name"), { href: personLink(cast, id) }), airtime);
    };
    const scale = () => h("p.scale.muted", h("span", moment(start)), h("span", moment(end)));
    redraw(element, [stretch, rows, subject], () => rows.length > 0 && [h("ul", rows.map(drawn)), scale()]);
  }

  return Object.assign(element, { show });
}
