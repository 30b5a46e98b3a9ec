// The ways in which a person is drawn: a face, a chip, a strip of airtime and a card.

import { named } from "./bidi.js";
import { h, redraw, setText } from "./dom.js";
import { personLink } from "./routes.js";
import { counted, isOnAirInPerson, isOnlyAStill, lastSeen, nameOf, timesOf } from "./text.js";

/** @import { Person, Timeline } from "./models" */

/**
 * The browser keeps the old face until the new one has loaded. One that fails is asked for again next time.
 * @param {string | null} url
 */
export function face(url = null) {
  const image = h("img", { alt: "", loading: "lazy", onerror: () => image.removeAttribute("src") });
  /** @param {string | null} wanted */
  const show = (wanted) => {
    if (!wanted) image.removeAttribute("src");
    else if (image.getAttribute("src") !== wanted) image.src = wanted;
  };
  show(url);
  return Object.assign(h("span.face", image), { show });
}

/** @typedef {{ hidden?: boolean, not_a_face?: boolean }} Marks */

/** @param {Marks} person */
const markOf = (person) => (person.not_a_face ? "Not a face" : person.hidden ? "Hidden" : "");

/**
 * Says that someone is left out of the list and of reports. It is empty for everyone else.
 * @param {Marks} person
 */
export const mark = (person) => h("span.mark", markOf(person));

/**
 * @param {string} cast
 * @param {Person} person
 */
export function chip(cast, person, detail = lastSeen(person)) {
  const [portrait, name, seen, marked] = [face(), named("", "span.name"), h("span.seen"), mark(person)];
  const element = h("a.chip", { href: personLink(cast, person.id) }, portrait, h("span.words", name, seen, marked));
  /** @param {Person} now */
  const fill = (now, text = lastSeen(now)) => {
    portrait.show(now.thumbnail);
    element.classList.toggle("on-air", isOnAirInPerson(now));
    element.classList.toggle("still", now.on_air_as_still);
    element.classList.toggle("watched", now.watched);
    name.show(nameOf(now));
    setText(marked, markOf(now));
    setText(seen, text);
  };
  fill(person, detail);
  return Object.assign(element, { fill });
}

/** When someone was on screen, across a timeline's range. A still is grey, and a gap in the feed is hatched. */
export function strip() {
  const element = h("span.strip", { "aria-hidden": "true" });
  /** @type {(timeline: Timeline, id: string) => void} */
  const show = ({ start, end, people, stills, gaps }, id) => {
    const share = (/** @type {number} */ time) => Math.round((1000 * (time - start)) / (end - start || 1)) / 10;
    const bars = Object.entries({ gap: gaps, span: people[id] ?? [], still: stills[id] ?? [] }).flatMap(([kind, spans]) =>
      spans.map(([from, to]) => ({ kind, from: share(from), to: share(to) })),
    );
    redraw(element, bars, () =>
      bars.map(({ kind, from, to }) => {
        const bar = h("span", { className: kind });
        Object.assign(bar.style, { left: `${from}%`, width: `${to - from}%` });
        return bar;
      }),
    );
  };
  return Object.assign(element, { show });
}

/**
 * The word on someone's card and page, if there is one.
 * @param {Person} person
 */
export function presenceOf(person) {
  if (person.former) return ["Former", markOf(person)].filter(Boolean).join(" · ");
  if (markOf(person)) return markOf(person);
  if (isOnlyAStill(person)) return "Only a still";
  if (person.on_air) return person.on_air_as_still ? "On as a still" : "On air";
  return "";
}

/**
 * @param {string} cast
 * @param {Person} first
 */
export function card(cast, { id }) {
  const [portrait, airtime, tally] = [face(), strip(), h("span.tally")];
  const [name, time, appearances, seen] = [named("", "h3.name"), h("span.time"), h("p.appearances"), h("p.seen")];
  const [unit, stillTime] = [h("span.unit"), h("p.still-time")];
  const facts = h("div.facts", name, " ", h("p.screen-time", time, " ", unit), airtime, " ", appearances, " ", seen, " ", stillTime);
  const element = h("li.card", { "data-person": id }, h("a", { href: personLink(cast, id) }, portrait, tally, " ", facts));
  /** @param {Person & { timeline?: Timeline }} person */
  const fill = (person) => {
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
  return Object.assign(element, { fill });
}
