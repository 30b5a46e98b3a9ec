// The controls with which a report is asked for.

import { directoryGet, getIdentity } from "../directory/api.js";
import { labelOf } from "../directory/views.js";
import { h, redraw } from "../dom.js";
import { RangePicker } from "../range/picker.js";
import { BROWSER_ZONE, isZone } from "../range/zones.js";
import { SURE, isUnixTime, percent } from "../text.js";
import { MultiChoice, matching } from "./multi-choice.js";
import { byAttribute, headingOf } from "./wording.js";

/**
 * @import { AirtimeChoices, Cast, Identities } from "../models"
 * @import { Question } from "./address.js"
 */

const PEOPLE_OFFERED = 50;
const OMISSIONS = {
  adverts: ["Adverts", "Breaks that a feed signals, or that the schedule lists"],
  stills: ["Stills", "Photographs, posters and graphics"],
  doubtful: ["Doubtful appearances", `Those of which Castline is under ${percent(SURE)} sure`],
};

/** @param {() => void} onChange */
export function reportForm(onChange) {
  /** @type {AirtimeChoices} */
  let choices = { channels: [], attributes: {}, programmes: [], start: null, end: null };
  /** @type {Cast[]} */
  let casts = [];
  /** @type {string[]} */
  let by = [];
  const picker = new RangePicker(onChange);
  const zone = h("select", { "aria-label": "Time zone" }, [...new Set([BROWSER_ZONE, "UTC", ...Intl.supportedValuesOf("timeZone")])].map(zoneOption));
  zone.onchange = () => {
    picker.zone = zone.value;
    onChange();
  };

  /** @type {(title: string, values: () => string[], none: string, label?: (value: string) => string) => MultiChoice} */
  const filter = (title, values, none, label = String) =>
    new MultiChoice(title, { find: (text) => matching(values().map((value) => ({ value, label: label(value) })), text), label, none }, onChange);
  const pairs = () => Object.entries(choices.attributes).flatMap(([key, values]) => values.map((value) => `${key}=${value}`));
  const filters = {
    cast: filter("Casts", () => casts.map((cast) => cast.name), "No cast has begun yet."),
    channel: filter("Channels", () => choices.channels, "No channel has been watched yet."),
    identity: new MultiChoice("People", { find: findPeople, label: (id) => getIdentity(id).then(labelOf, () => id), none: "Nobody has been listed yet." }, onChange),
    programme: filter("Programmes", () => choices.programmes, "Programmes come from a schedule, and there is none yet."),
    attribute: filter("Attributes", pairs, "Nobody has an attribute yet. Give them one, such as a party, on their page or in the gallery.", (pair) => pair.replace("=", ": ")),
  };
  const groupings = h("div.toggles");
  const omissions = Object.entries(OMISSIONS).map(([value, [label, title]]) => {
    const box = h("input", { type: "checkbox", role: "switch", value, onchange: onChange });
    return { box, element: h("label.check", { title }, box, label) };
  });

  function offerGroupings() {
    const offered = [...new Set(["person", ...Object.keys(choices.attributes).map(byAttribute), "channel", "programme", "hour", "day", ...by])];
    redraw(groupings, [offered, by], () =>
      offered.map((grouping) => {
        const onclick = () => {
          // A report has at least one grouping.
          by = by.includes(grouping) ? (by.length > 1 ? by.filter((each) => each !== grouping) : by) : [...by, grouping];
          offerGroupings();
          onChange();
        };
        return h("button", { type: "button", "aria-pressed": String(by.includes(grouping)), onclick }, h("bdi", headingOf(grouping)));
      }),
    );
  }

  /** Where the chosen channels have got to. It tells feeds from files. */
  function latest() {
    /** @type {(wanted: string[], name: string) => boolean} */
    const isIn = (wanted, name) => !wanted.length || wanted.includes(name);
    const [castNames, channels] = [filters.cast.values, filters.channel.values];
    const streams = casts.filter(({ name }) => isIn(castNames, name)).flatMap((cast) => cast.streams).filter(({ name }) => isIn(channels, name));
    return streams.length ? Math.max(...streams.map((stream) => stream.position)) : (choices.end ?? Date.now() / 1000);
  }

  return {
    picker,
    element: h(
      "section.question",
      { "aria-label": "What to report" },
      line("When", picker.element, zone),
      line("Only", Object.values(filters).map((each) => each.element)),
      line("Group by", groupings),
      line("Leave out", omissions.map((each) => each.element)),
    ),

    /**
     * @param {AirtimeChoices} offered
     * @param {Cast[]} present
     */
    offer(offered, present) {
      [choices, casts] = [offered, present];
      // Where each cast is one channel, the two filters would be the same.
      filters.cast.element.hidden = !filters.cast.values.length && !filters.cast.element.open && casts.every((cast) => cast.streams.length < 2);
      picker.follow(latest());
      offerGroupings();
    },

    /** @returns {Question} */
    get question() {
      const { cast, channel, identity, programme, attribute } = filters;
      const lists = { cast: cast.values, channel: channel.values, identity: identity.values, programme: programme.values, attribute: attribute.values };
      return { ...picker.choice, zone: zone.value, by, ...lists, without: omissions.filter(({ box }) => box.checked).map(({ box }) => box.value) };
    },

    set question(question) {
      if (![...zone.options].some((option) => option.value === question.zone)) zone.append(zoneOption(question.zone));
      zone.value = question.zone;
      picker.zone = isZone(question.zone) ? question.zone : "UTC"; // The gateway refuses the other, and says why.
      picker.choice = question;
      by = question.by;
      for (const [name, each] of Object.entries(filters)) each.values = question[/** @type {keyof typeof filters} */ (name)];
      for (const { box } of omissions) box.checked = question.without.includes(box.value);
    },

    /** The question as the API takes it. */
    get query() {
      const { preset, zone: name, cast, channel, identity, programme, attribute, without } = this.question;
      const { start, end } = picker.range;
      // "Today" runs up to now, so that a feed which stopped at noon shows as not watched since.
      const now = preset !== "custom" && start !== null && isUnixTime(start) ? Math.floor(Date.now() / 1000) : null;
      const counted = { adverts: !without.includes("adverts"), stills: !without.includes("stills"), min_confidence: without.includes("doubtful") ? SURE : 0 };
      return { start, end: end ?? now, zone: name, by, cast, channel, identity, programme, attribute, ...counted };
    },
  };
}

/** @param {string} zone */
const zoneOption = (zone) => new Option(zone.replaceAll("_", " "), zone);

/** @type {(title: string, ...controls: unknown[]) => HTMLElement} */
const line = (title, ...controls) => h("div.line", { role: "group", "aria-label": title }, h("h2", title), h("div.controls", ...controls));

/** @param {string} q */
async function findPeople(q) {
  /** @type {Identities} */
  const { identities } = await directoryGet("identities", { q, limit: PEOPLE_OFFERED });
  return identities.map((identity) => ({ value: identity.id, label: labelOf(identity) }));
}
