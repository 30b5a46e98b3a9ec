// One person: their name, their appearances across streams, whom they appear with, and the ways to correct them.
// @ts-nocheck

import { carried, keepInAddress } from "../address.js";
import { attempt } from "../analyst.js";
import { castApi } from "../api.js";
import { named } from "../bidi.js";
import { h, redraw, section, setText } from "../dom.js";
import { chip, face, presenceOf } from "../faces.js";
import { identityNote } from "../identity/note.js";
import { nameForm } from "../name-form.js";
import { offerStreams } from "../options.js";
import { actionsFor } from "../person/actions.js";
import { appearancesPart } from "../person/appearances.js";
import { saveName } from "../person/elsewhere.js";
import { showTime } from "../player/player.js";
import { playableStrip } from "../player/playhead.js";
import { personReel } from "../player/reel.js";
import { RangePicker } from "../range/picker.js";
import { personLink } from "../routes.js";
import { suggestedName } from "../suggestion.js";
import { counted, duration, isFromBeforeReset, isOnAirInPerson, lastSeen, moment, nameOf, timesOf } from "../text.js";
import { wakeUp } from "../wake.js";

const SLOW_PARTS_MS = 10_000;

export function personPage(cast, id) {
  const api = castApi(cast);
  const route = `people/${encodeURIComponent(id)}`;
  const [portrait, title, state, facts, actions] = [face(), named("", "h1"), h("span.tally"), h("p.muted"), h("div.actions.write")];
  const airtime = playableStrip({ cast }, (time, slack) => showTime(personReel(cast, id, { stream: stream.value || null }), time, slack));
  const [from, to, company] = [h("span"), h("span"), h("div.chips.wrap")];
  const legend = h("span.legend", h("span.key.in-person", "In person"), h("span.key.still", "As a still"));
  const name = nameForm((seen, given) => attempt(saveName(cast, seen, given)));
  const [identity, hint] = [identityNote(cast), suggestedName(cast, () => (slowParts.at = -Infinity))];
  const picker = new RangePicker(wakeUp);
  const stream = h("select", { "aria-label": "Stream", hidden: true, onchange: wakeUp });
  const shown = appearancesPart(cast, id);
  const followAddress = keepInAddress({ range: picker, stream, doubtful: shown.doubtful });
  const together = section("Appears with", company);
  const fate = h("p.muted", `${isFromBeforeReset(id) ? "They were in the cast before a reset" : "They expired"}, so only their record is left.`);
  const about = h("div.about", h("div.title", title, state), facts, fate, name, hint, actions, identity.element);
  const slowParts = { at: -Infinity, version: null, suggestion: null };

  async function refreshSlowParts({ version }) {
    if (performance.now() - slowParts.at < SLOW_PARTS_MS && version === slowParts.version) return;
    const [{ companions }, { suggestions }] = await Promise.all([api.get(`${route}/companions`), api.get("suggestions")]);
    const drawn = companions.map(({ person, seconds }) => [person.id, person.name, person.version, Math.round(seconds)]);
    redraw(company, drawn, () => companions.map((each) => chip(cast, each.person, `${duration(each.seconds)} together`)));
    together.hidden = !companions.length;
    Object.assign(slowParts, { at: performance.now(), version, suggestion: suggestions.find((each) => each.person.id === id) });
  }

  return {
    element: h(
      "div",
      h("section.profile", portrait, about),
      section("Timeline", h("div.toolbar", picker.element, stream), airtime, h("p.scale.muted", from, legend, to)),
      together,
      shown.element,
    ),
    async refresh({ streams }) {
      const person = await api.get(route);
      if (person.id !== id) return location.replace(carried(personLink(cast, person.id)));
      followAddress();
      const chosen = offerStreams(stream, streams);
      picker.follow(Math.max(0, ...chosen.map((each) => each.position)));
      const range = { ...picker.range, stream: stream.value || null };
      // The latest hours would have nothing of a former person.
      const end = range.end ?? (person.former && range.start === null ? person.last_seen : null);
      const parts = [identity.refresh(person), shown.refresh(person, range, streams.length > 1)];
      const [timeline, isWatchedEverywhere] = await Promise.all([api.get("timeline", { ...range, person: id, end }), ...parts]);
      portrait.show(person.thumbnail);
      title.show(nameOf(person));
      setText(state, presenceOf(person) || (person.watched && (isWatchedEverywhere || !person.identity) ? "Watched" : ""));
      state.classList.toggle("off", !isOnAirInPerson(person) || person.hidden || person.not_a_face);
      const totals = [...timesOf(person).map((words) => words.join(" ")), counted(person.appearances, "appearance")];
      setText(facts, [...totals, lastSeen(person)].join(" · "));
      name.fill(person);
      [fate.hidden, name.hidden] = [!person.former, person.former];
      const standing = [person.version, person.name, person.former, person.identity, isWatchedEverywhere];
      redraw(actions, standing, () => actionsFor(cast, person, isWatchedEverywhere));
      airtime.show(timeline, id);
      legend.hidden = !timeline.stills[id];
      setText(from, moment(timeline.start));
      setText(to, moment(timeline.end));
      await refreshSlowParts(person);
      hint.hidden = !slowParts.suggestion;
      if (slowParts.suggestion) hint.fill(slowParts.suggestion);
    },
  };
}
