// The ways in which a person is drawn: a face, a chip, a strip of airtime and a card.
// @ts-nocheck

import { named } from "./bidi.js";
import { h, redraw, setText } from "./dom.js";
import { personLink } from "./routes.js";
import { counted, isOnAirInPerson, isOnlyAStill, lastSeen, nameOf, timesOf } from "./text.js";

/**
 * The browser keeps the old face until the new one has loaded. One that fails is asked for again next time.
 * @param {string | null} url
 * @returns {HTMLElement & { show(url: string | null): void }}
 */
export function face(url = null) {
  const image = h("img", { alt: "", loading: "lazy", onerror: () => image.removeAttribute("src") });
  const element = h("span.face", image);
  element.show = (wanted) => {
    if (!wanted) image.removeAttribute("src");
    else if (image.getAttribute("src") !== wanted) image.src = wanted;
  };
  element.show(url);
  return element;
}

/** @typedef {{ hidden?: boolean, not_a_face?: boolean }} Marks */

/** @param {Marks} person */
const markOf = (person) => (person.not_a_face ? "Not a face" : person.hidden ? "Hidden" : "");

/**
 * Says that someone is left out of the list and of reports. It is empty for everyone else.
 * @param {Marks} person
 */
export const mark = (person) => h("span.mark", markOf(person));

/** @returns {HTMLElement & { fill(person: object, detail?: string): void }} */
export function chip(cast, person, detail = lastSeen(person)) {
  const [portrait, name, seen, marked] = [face(), named("", "span.name"), h("span.seen"), mark(person)];
  const element = h("a.chip", { href: personLink(cast, person.id) }, portrait, h("span.words", name, seen, marked));
  element.fill = (now, text = lastSeen(now)) => {
    portrait.show(now.thumbnail);
    element.classList.toggle("on-air", isOnAirInPerson(now));
    element.classList.toggle("still", now.on_air_as_still);
    element.classList.toggle("watched", now.watched);
    name.show(nameOf(now));
    setText(marked, markOf(now));
    setText(seen, text);
  };
  element.fill(person, detail);
  return element;
}

/**
 * When someone was on screen, across a timeline's range. A still is grey, and a gap in the feed is hatched.
 * @returns {HTMLElement & { show(timeline: object, id: string): void }}
 */
export function strip() {
  const element = h("span.strip", { "aria-hidden": "true" });
  element.show = ({ start, end, people, stills, gaps }, id) => {
    const share = (time) => Math.round((1000 * (time - start)) / (end - start || 1)) / 10;
    const marks = Object.entries({ gap: gaps, span: people[id] ?? [], still: stills[id] ?? [] }).flatMap(([kind, spans]) =>
      spans.map(([from, to]) => [kind, share(from), share(to)]),
    );
    redraw(element, marks, () =>
      marks.map(([kind, from, to]) => {
        const mark = h(`span.${kind}`);
        Object.assign(mark.style, { left: `${from}%`, width: `${to - from}%` });
        return mark;
      }),
    );
  };
  return element;
}

/** The word on someone's card and page, if there is one. */
export function presenceOf(person) {
  if (person.former) return ["Former", markOf(person)].filter(Boolean).join(" · ");
  if (markOf(person)) return markOf(person);
  if (isOnlyAStill(person)) return "Only a still";
  if (person.on_air) return person.on_air_as_still ? "On as a still" : "On air";
  return "";
}

export function card(cast, { id }) {
  const [portrait, airtime, tally] = [face(), strip(), h("span.tally")];
  const [name, time, appearances, seen] = [named("", "h3.name"), h("span.time"), h("p.appearances"), h("p.seen")];
  const [unit, stillTime] = [h("span.unit"), h("p.still-time")];
  const facts = h("div.facts", name, " ", h("p.screen-time", time, " ", unit), airtime, " ", appearances, " ", seen, " ", stillTime);
  const element = h("li.card", { "data-person": id }, h("a", { href: personLink(cast, id) }, portrait, tally, " ", facts));
  element.fill = (person) => {
    portrait.show(person.thumbnail);
    element.classList.toggle("on-air", isOnAirInPerson(person));
    element.classList.toggle("still", isOnlyAStill(person));
    name.classList.toggle("unnamed", !person.name);
    tally.classList.toggle("off", !isOnAirInPerson(person) || markOf(person) !== "");
    setText(tally, presenceOf(person));
    name.show(nameOf(person));
    const [main, besides] = timesOf(person);
    setText(time, main[0]);
    setText(unit, main[1]);
    setText(stillTime, besides ? `+ ${besides.join(" ")}` : "");
    setText(appearances, counted(person.appearances, "appearance"));
    setText(seen, lastSeen(person));
    if (person.timeline) airtime.show(person.timeline, id);
  };
  return element;
}
