// The people whom an identity is made of, and the doubtful links that wait for an analyst.

import { directoryGet, identityRoute } from "../directory/api.js";
import { correctDirectory } from "../directory/corrections.js";
import { button, h, section, setText } from "../dom.js";
import { chip } from "../faces.js";
import { LiveList } from "../list.js";
import { duration, howSure } from "../text.js";

/** @import { Doubt, Identity, Member } from "../models" */

const DOUBTS_FRESH_MS = 10_000;
const DONE = { link: "Linked.", unlink: "Kept apart." };

let actions = 0; // Whatever the analyst does, an undo included, wakes the page.
addEventListener("castline:wake", () => actions++);

/** @param {Member | Doubt} link */
const keyOf = ({ cast, person }) => JSON.stringify([cast, person.id]);

/** @param {string} id */
export function membersPart(id) {
  const rows = h("ul.rows.members");
  const element = section("On each channel", rows);
  /** @param {Member} member */
  const verdict = ({ confirmed, confidence }) => (confirmed ? "Confirmed" : howSure(confidence));
  const list = new LiveList(rows, (/** @type {Member} */ member) => row(member, verdict, [button("Unlink", () => judge(id, "unlink", member))]), keyOf);
  /** @param {Identity} identity */
  const fill = ({ people, name }) => {
    list.show(people);
    element.hidden = !people.length;
    rows.classList.toggle("alone", people.length === 1 && !name); // There is nothing to part them from.
  };
  return { element, fill };
}

/** @param {string} id */
export function doubtsPart(id) {
  const rows = h("ul.rows.doubts");
  const element = section("Doubtful links", rows);
  let fetched = { at: -Infinity, links: "" };
  /** @param {Doubt} doubt */
  const verdict = ({ linked, confidence }) => `${linked ? "Linked" : "Not linked"}, ${howSure(confidence)}`;
  /** @param {Doubt} doubt */
  const answers = (doubt) => [
    button("Someone else", () => judge(id, "unlink", doubt)),
    button("Same person", () => judge(id, "link", doubt), ".primary"),
  ];
  const list = new LiveList(rows, (/** @type {Doubt} */ doubt) => row(doubt, verdict, answers(doubt)), keyOf);

  /**
   * Doubts are costly to find, so they are fetched again only after a while, or when they may have changed.
   * @param {Identity} identity
   */
  async function refresh({ people }) {
    const links = JSON.stringify([actions, people.map((member) => [keyOf(member), member.confirmed]).sort()]);
    if (links === fetched.links && performance.now() - fetched.at < DOUBTS_FRESH_MS) return;
    /** @type {{ doubts: Doubt[] }} */
    const { doubts } = await directoryGet(identityRoute(id, "doubts"));
    fetched = { at: performance.now(), links };
    list.show(doubts);
    element.hidden = !doubts.length;
  }

  return { element, refresh };
}

/**
 * @param {string} identity
 * @param {"link" | "unlink"} action
 * @param {Member | Doubt} link
 */
const judge = (identity, action, { cast, person }) => correctDirectory({ action, identity, cast, person: person.id }, DONE[action]);

/**
 * @template {Member | Doubt} L
 * @param {L} first
 * @param {(link: L) => string} verdictOf
 * @param {HTMLElement[]} buttons
 */
function row(first, verdictOf, buttons) {
  const [person, verdict] = [chip(first.cast, first.person), h("span.muted")];
  const element = h("li", person, " ", h("strong.cast", first.cast), " ", verdict, " ", h("span.actions.write.all-casts", buttons));
  /** @param {L} link */
  const fill = (link) => {
    person.fill(link.person, `${duration(link.person.screen_time)} on screen${link.person.former ? " · former" : ""}`);
    setText(verdict, verdictOf(link));
  };
  return Object.assign(element, { fill });
}
