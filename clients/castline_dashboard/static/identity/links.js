// The people whom an identity is made of, and the doubtful links that wait for an analyst.

import { isolated, named } from "../bidi.js";
import { correctLink } from "../corrections/directory.js";
import { directoryGet, identityRoute } from "../directory/api.js";
import { labelOf } from "../directory/views.js";
import { button, h, section, setText } from "../dom.js";
import { chip } from "../faces.js";
import { LiveList } from "../list.js";
import { duration, howSure, nameOf } from "../text.js";
import { linkPerson } from "./link-dialog.js";

/** @import { Doubt, Identity, Member, Person } from "../models" */
/** @typedef {[label: string, act: typeof linkPerson, kind?: string]} Answer */

const DOUBTS_FRESH_MS = 10_000;

let actions = 0; // Whatever the analyst does, an undo included, wakes the page.
addEventListener("castline:wake", () => actions++);

/** @param {Member | Doubt} link */
const keyOf = ({ cast, person }) => JSON.stringify([cast, person.id]);

export function membersPart() {
  const rows = h("ul.rows.members");
  const element = section("On each channel", rows);
  /** @param {Member} member */
  const verdict = ({ confirmed, confidence }) => (confirmed ? "Confirmed" : howSure(confidence));
  const list = new LiveList(rows, (/** @type {Member} */ member) => row(member, verdict, [["Unlink", unlinkPerson]]), keyOf);
  /** @param {Identity} identity */
  const fill = (identity) => {
    const { people, name } = identity;
    list.show(people.map((member) => ({ ...member, identity })));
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
  /** @type {Answer[]} */
  const answers = [["Someone else", unlinkPerson], ["Same person", linkPerson, ".primary"]];
  const list = new LiveList(rows, (/** @type {Doubt} */ doubt) => row(doubt, verdict, answers), keyOf);

  /**
   * Doubts are costly to find, so they are fetched again only after a while, or when they may have changed.
   * @param {Identity} identity
   */
  async function refresh(identity) {
    const links = JSON.stringify([actions, identity.version, identity.people.map((member) => [keyOf(member), member.confirmed]).sort()]);
    if (links === fetched.links && performance.now() - fetched.at < DOUBTS_FRESH_MS) return;
    /** @type {{ doubts: Doubt[] }} */
    const { doubts } = await directoryGet(identityRoute(id, "doubts"));
    fetched = { at: performance.now(), links };
    list.show(doubts.map((doubt) => ({ ...doubt, identity })));
    element.hidden = !doubts.length;
  }

  return { element, refresh };
}

/** @type {(identity: Identity, cast: string, person: Person) => Promise<unknown>} */
const unlinkPerson = (identity, cast, person) =>
  correctLink(identity, cast, person, (from, now) => ({
    correction: { action: "unlink", identity: from.id, cast, person: now.id },
    question: `Keep ${isolated(nameOf(now))} of ${isolated(cast)} apart from ${isolated(labelOf(from))}?`,
    verb: "Keep apart",
    done: "Kept apart.",
  }));

/**
 * @template {Member | Doubt} L
 * @param {L} first
 * @param {(link: L) => string} verdictOf
 * @param {Answer[]} answers
 */
function row(first, verdictOf, answers) {
  /** @type {L & { identity: Identity }} */
  let shown;
  const buttons = answers.map(([label, act, kind]) => button(label, () => act(shown.identity, shown.cast, shown.person), kind));
  const [person, verdict] = [chip(first.cast, first.person), h("span.muted")];
  const element = h("li", person, " ", named(first.cast, "strong.cast"), " ", verdict, " ", h("span.actions.write.all-casts", buttons));
  /** @param {typeof shown} link */
  const fill = (link) => {
    shown = link;
    person.fill(link.person, `${duration(link.person.screen_time)} on screen${link.person.former ? " · former" : ""}`);
    setText(verdict, verdictOf(link));
  };
  return Object.assign(element, { fill });
}
