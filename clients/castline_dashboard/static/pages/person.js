// One person: their name, their appearances across streams, whom they appear with, and the ways to correct them.
// @ts-nocheck

import { correct, wakeUp } from "../analyst.js";
import { MAX_PAGE, castApi } from "../api.js";
import { appearanceTile } from "../appearance-tile.js";
import { choosePerson } from "../dialogs.js";
import { button, h, redraw, section, setText } from "../dom.js";
import { erasePerson } from "../erase.js";
import { chip, face, presenceOf } from "../faces.js";
import { identityNote } from "../identity/note.js";
import { LiveList } from "../list.js";
import { nameForm } from "../name-form.js";
import { showTime } from "../player/player.js";
import { playableStrip } from "../player/playhead.js";
import { personReel } from "../player/reel.js";
import { RangePicker } from "../range/picker.js";
import { link, personLink } from "../routes.js";
import { suggestedName } from "../suggestion.js";
import { SURE, counted, duration, isFromBeforeReset, isOnAirInPerson, lastSeen, moment, nameOf, percent, timesOf } from "../text.js";

const PAGE = 48;
const SLOW_PARTS_MS = 10_000;

export function personPage(cast, id) {
  const api = castApi(cast);
  const route = `people/${encodeURIComponent(id)}`;
  const [portrait, title, state, facts, actions] = [face(), h("h1"), h("span.tally"), h("p.muted"), h("div.actions.write")];
  const airtime = playableStrip({ cast }, (time, slack) => showTime(personReel(cast, id), time, slack));
  const [from, to, hint, company] = [h("span"), h("span"), h("div"), h("div.chips.wrap")];
  const legend = h("span.legend", h("span.key.in-person", "In person"), h("span.key.still", "As a still"));
  const name = nameForm((given, done) => correct(cast, { action: "name", person: id, name: given }, done));
  const identity = identityNote(cast);
  const picker = new RangePicker(wakeUp);
  const shown = appearancesPart(cast, id);
  const together = section("Appears with", company);
  const fate = h("p.muted", `${isFromBeforeReset(id) ? "They were in the cast before a reset" : "They expired"}, so only their record is left.`);
  const about = h("div.about", h("div.title", title, state), facts, fate, name, hint, actions, identity.element);
  let slowPartsAt = -Infinity;

  async function refreshSlowParts() {
    const [{ companions }, { suggestions }] = await Promise.all([api.get(`${route}/companions`), api.get("suggestions")]);
    const drawn = companions.map(({ person, seconds }) => [person.id, person.name, Math.round(seconds)]);
    redraw(company, drawn, () => companions.map((each) => chip(cast, each.person, `${duration(each.seconds)} together`)));
    together.hidden = !companions.length;
    const suggestion = suggestions.find((each) => each.person.id === id);
    redraw(hint, suggestion?.name, () => suggestion && suggestedName(cast, suggestion));
    slowPartsAt = performance.now();
  }

  return {
    element: h(
      "div",
      h("section.profile", portrait, about),
      section("Timeline", h("div.toolbar", picker.element), airtime, h("p.scale.muted", from, legend, to)),
      together,
      shown,
    ),
    async refresh({ streams }) {
      const person = await api.get(route);
      if (person.id !== id) return location.replace(personLink(cast, person.id));
      picker.follow(Math.max(0, ...streams.map((stream) => stream.position)));
      const { range } = picker;
      // The latest hours would have nothing of a former person.
      const end = range.end ?? (person.former && range.start === null ? person.last_seen : null);
      const parts = [identity.refresh(person), shown.refresh(range, streams.length > 1, person.former)];
      const [timeline, isWatchedEverywhere] = await Promise.all([api.get("timeline", { person: id, start: range.start, end }), ...parts]);
      portrait.show(person.thumbnail);
      setText(title, nameOf(person));
      setText(state, stateOf(person));
      state.classList.toggle("off", !isOnAirInPerson(person));
      const totals = [...timesOf(person).map((words) => words.join(" ")), counted(person.appearances, "appearance")];
      setText(facts, [...totals, lastSeen(person)].join(" · "));
      name.fill(person);
      [fate.hidden, name.hidden] = [!person.former, person.former];
      hint.hidden = Boolean(person.name) || person.former;
      const standing = [person.name, person.hidden, person.watched, person.not_a_face, person.former, person.identity, isWatchedEverywhere];
      redraw(actions, standing, () => actionsFor(cast, person, isWatchedEverywhere));
      airtime.show(timeline, id);
      legend.hidden = !timeline.stills[id];
      setText(from, moment(timeline.start));
      setText(to, moment(timeline.end));
      if (performance.now() - slowPartsAt > SLOW_PARTS_MS) await refreshSlowParts();
    },
  };
}

function stateOf(person) {
  if (person.former) return "Former";
  if (person.not_a_face) return "Not a face";
  if (person.hidden) return "Hidden";
  return presenceOf(person) || (person.watched ? "Watched" : "");
}

function actionsFor(cast, person, isWatchedEverywhere) {
  const name = nameOf(person);
  const send = (fields, done) => correct(cast, { ...fields, person: person.id }, done);
  const [watched, hidden] = [!person.watched, !person.hidden];
  const merge = async () => {
    const into = await choosePerson(`Who is ${name}?`, cast, person.id);
    if (into) send({ action: "merge", into }, "Merged.");
  };
  const erase = async () => {
    if (await erasePerson(cast, person)) location.replace(link(cast));
  };
  const eraser = button("Erase…", erase, ".danger");
  if (person.former) return [eraser];
  const watcher = button(watched ? "Watch" : "Stop watching", () => send({ action: "watch", watched }, watched ? "Watched." : "No longer watched."));
  return [
    button("Merge into…", merge),
    (person.watched || !isWatchedEverywhere) && watcher,
    button(hidden ? "Hide" : "Show again", () => send({ action: "hide", hidden }, hidden ? "Hidden." : "Shown again.")),
    !person.not_a_face && button("Not a face", () => send({ action: "not_a_face" }, "Marked as not a face.")),
    eraser,
  ];
}

function appearancesPart(cast, id) {
  const [grid, tally] = [h("ul.appearance-grid"), h("span", { tabIndex: -1 })];
  let filters = {};
  const list = new LiveList(grid, (first) => choosableTile(first, () => personReel(cast, id, filters)));
  const chosen = () => Array.from(grid.querySelectorAll(":not(.gone) > label > :checked"), (box) => box.value);
  const move = (label, action, done) =>
    button(label, async () => {
      if (await correct(cast, { action, person: id, appearances: chosen() }, done)) list.clear();
      tally.focus();
      showChoice();
    });
  const bar = h(
    "div.selection.write",
    tally,
    move("Not this person", "not_this_person", "Moved to whoever fits."),
    move("Split off as one person", "split", "Split off."),
    move("Not a face", "not_a_face", "Marked as not a face."),
  );
  const showChoice = () => {
    const count = chosen().length;
    setText(tally, count ? `${count} chosen` : "Tick the appearances that are wrong");
    for (const action of bar.querySelectorAll("button")) action.disabled = !count;
  };
  grid.onchange = showChoice;
  let limit = PAGE;
  const more = button("Show more", () => {
    limit = Math.min(2 * limit, MAX_PAGE);
    wakeUp();
  });
  const [doubtful, none] = [h("input", { type: "checkbox" }), h("p.muted")];
  doubtful.onchange = () => {
    limit = PAGE;
    wakeUp();
  };
  const meaning = h("span.muted", `Those in amber: Castline is under ${percent(SURE)} sure that they show this person.`);
  const filter = h("div.toolbar.doubt", h("label.check", doubtful, "Only doubtful"), meaning);
  const element = section("Appearances", filter, bar, grid, none, h("p.more", more));
  element.refresh = async (range, manyStreams, former) => {
    const isRanged = range.start !== null || range.end !== null;
    const onlyDoubtful = doubtful.checked && !former;
    filters = { ...range, confidence_below: onlyDoubtful ? SURE : null };
    const page = await castApi(cast).get(`people/${encodeURIComponent(id)}/appearances`, { ...filters, limit });
    list.show(page.appearances.map((appearance) => ({ ...appearance, cast, person: id, manyStreams, former })));
    [filter.hidden, bar.hidden, none.hidden] = [former, former || !page.total, page.total > 0];
    more.hidden = page.next_offset === null || limit === MAX_PAGE;
    setText(none, onlyDoubtful ? "None of their appearances is doubtful." : "They were not on in this range.");
    element.hidden = !page.total && !onlyDoubtful && !isRanged;
    showChoice();
  };
  return element;
}

function choosableTile(first, reel) {
  const [box, where] = [h("input", { type: "checkbox", value: first.id }), h("span.seen")];
  const choice = h("label.choice.write", { title: "Choose it, to correct it" }, box);
  const tile = appearanceTile(first, reel, where, choice);
  const fillTile = tile.fill;
  tile.fill = (appearance) => {
    fillTile(appearance);
    choice.hidden = box.disabled = appearance.former;
    box.checked &&= !appearance.former;
    box.ariaLabel = `Choose the appearance at ${moment(appearance.start)}`;
    setText(where, appearance.manyStreams ? appearance.stream : "");
  };
  return tile;
}
