// The ways in which a person is drawn: a face, a chip, a strip of airtime and a card.

import { h, redraw, setText } from "./dom.js";
import { personLink } from "./routes.js";
import { counted, duration, lastSeen, nameOf } from "./text.js";

/** The browser keeps the old face until the new one has loaded. One that fails is asked for again next time. */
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

export function chip(cast, person, detail = lastSeen(person)) {
  const [portrait, name, seen] = [face(), h("span.name"), h("span.seen")];
  const element = h("a.chip", { href: personLink(cast, person.id) }, portrait, h("span.words", name, seen));
  element.fill = (now, text = lastSeen(now)) => {
    portrait.show(now.thumbnail);
    element.classList.toggle("on-air", now.on_air);
    element.classList.toggle("watched", now.watched);
    setText(name, nameOf(now));
    setText(seen, text);
  };
  element.fill(person, detail);
  return element;
}

/** When someone was on screen, across a timeline's range. A gap in the feed is hatched. */
export function strip() {
  const element = h("span.strip", { "aria-hidden": "true" });
  element.show = ({ start, end, people, gaps }, id) => {
    const share = (time) => Math.round((1000 * (time - start)) / (end - start || 1)) / 10;
    const marks = Object.entries({ gap: gaps, span: people[id] ?? [] }).flatMap(([kind, spans]) =>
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

export function card(cast, { id }) {
  const [portrait, airtime, tally] = [face(), strip(), h("span.tally")];
  const [name, time, appearances, seen] = ["h3.name", "span.time", "p.appearances", "p.seen"].map((part) => h(part));
  const screenTime = h("p.screen-time", time, " ", h("span.unit", "on screen"));
  const facts = h("div.facts", name, " ", screenTime, airtime, " ", appearances, " ", seen);
  const element = h("li.card", { "data-person": id }, h("a", { href: personLink(cast, id) }, portrait, tally, " ", facts));
  element.fill = (person) => {
    portrait.show(person.thumbnail);
    element.classList.toggle("on-air", person.on_air);
    name.classList.toggle("unnamed", !person.name);
    tally.classList.toggle("off", person.former);
    setText(tally, person.former ? "Former" : person.on_air ? "On air" : "");
    setText(name, nameOf(person));
    setText(time, duration(person.screen_time));
    setText(appearances, counted(person.appearances, "appearance"));
    setText(seen, lastSeen(person));
    if (person.timeline) airtime.show(person.timeline, id);
  };
  return element;
}
