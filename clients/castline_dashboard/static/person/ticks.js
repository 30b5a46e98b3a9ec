// The appearances that an analyst has ticked as wrong, and the bar that moves them.

import { named } from "../bidi.js";
import { correct } from "../corrections/cast.js";
import { button, h, setText } from "../dom.js";
import { mark } from "../faces.js";
import { choosePerson } from "../picker.js";
import { personLink } from "../routes.js";
import { counted, nameOf } from "../text.js";
import { who } from "./actions.js";

/** @import { Action } from "../corrections/cast.js" */
/** @import { CastAppearance, Person, TrailEntry } from "../models" */

const MOST_AT_ONCE = 200; // The gateway's limit for one correction.
const SOMEONE_NEW = { value: "split", name: "Someone new", detail: "Split them off as one person" };
const WHOEVER_FITS = { value: "fit", name: "Let Castline decide", detail: "Each goes to whoever it fits" };

export class Ticks {
  /** @type {Map<string, CastAppearance>} */
  #ticked = new Map();
  /** @type {Person | null} As they were at the first tick. */
  #seen = null;
  #cast;
  #onChange;
  #tally = h("span", { tabIndex: -1 });
  #moves = [button("Not this person…", () => this.#choose()), button("Not a face", () => this.#move("not_a_face"))];
  #clear = button("Untick all", () => this.#startOver());
  element = h("div.selection.write", this.#tally, this.#clear, this.#moves);

  /**
   * @param {string} cast
   * @param {() => void} onChange Called when all ticks are gone at once.
   */
  constructor(cast, onChange) {
    this.#cast = cast;
    this.#onChange = onChange;
    this.#draw();
  }

  /** @param {string} id */
  has = (id) => this.#ticked.has(id);

  /**
   * @param {CastAppearance} appearance
   * @param {boolean} isTicked
   * @param {Person} person As the page shows them.
   */
  set(appearance, isTicked, person) {
    if (!this.#ticked.size) this.#seen = person;
    if (isTicked) this.#ticked.set(appearance.id, appearance);
    else this.#ticked.delete(appearance.id);
    this.#draw();
  }

  /**
   * The ticked appearances that a page lacks, since newer ones have pushed them off it or a filter leaves them out.
   * One that should be on the page and is not has gone to someone else, and loses its tick.
   * @param {CastAppearance[]} page
   * @param {(appearance: CastAppearance) => boolean} shouldBeOnPage
   */
  missingFrom(page, shouldBeOnPage) {
    const shown = new Set(page.map(({ id }) => id));
    const missing = [...this.#ticked.values()].filter(({ id }) => !shown.has(id));
    for (const { id } of missing.filter(shouldBeOnPage)) this.#ticked.delete(id);
    this.#draw();
    return missing.filter(({ id }) => this.has(id)).toSorted((a, b) => b.end - a.end);
  }

  #draw() {
    const count = this.#ticked.size;
    const excess = count > MOST_AT_ONCE ? `, but only ${MOST_AT_ONCE} can be moved at once` : "";
    setText(this.#tally, count ? `${count} chosen${excess}` : "Tick the appearances that are wrong");
    for (const move of this.#moves) move.disabled = !count || Boolean(excess);
    this.#clear.disabled = !count;
  }

  #startOver() {
    this.#ticked.clear();
    this.#tally.focus({ preventScroll: true });
    this.#draw();
    this.#onChange();
  }

  async #choose() {
    const title = `Who is in ${this.#ticked.size === 1 ? "this appearance" : `these ${this.#ticked.size} appearances`}?`;
    const chosen = await choosePerson(title, this.#cast, this.#seen?.id, [WHOEVER_FITS, SOMEONE_NEW]);
    if (chosen === SOMEONE_NEW.value) await this.#move("split");
    else if (chosen) await this.#move("not_this_person", typeof chosen === "string" ? undefined : chosen);
  }

  /**
   * @param {"not_this_person" | "split" | "not_a_face"} action
   * @param {Person} [receiver]
   */
  async #move(action, receiver) {
    const [appearances, cast] = [[...this.#ticked.keys()], this.#cast];
    if (!this.#seen || !appearances.length) return;
    const these = counted(appearances.length, "appearance");
    /** @type {(...people: Person[]) => Action} */
    const plan = (person, to) => ({
      correction: { action, person: person.id, appearances, to: to?.id },
      question: `Move ${these} from ${who(person)}${to ? ` to ${who(to)}` : ""}?`,
      verb: "Move",
      done: (entry) => [action === "not_a_face" ? `Marked ${these} as not a face, under ` : `Moved ${these} to `, ...receivers(cast, entry), "."],
    });
    if (await correct(cast, receiver ? [this.#seen, receiver] : [this.#seen], plan)) this.#startOver();
  }
}

/** @type {(cast: string, entry: TrailEntry) => unknown[]} */
const receivers = (cast, { others = [], labels, then }) =>
  others.flatMap((id, at) => [
    at > 0 && ", ",
    h("a", { href: personLink(cast, id) }, named(labels[id] ?? nameOf({ id, name: null }))),
    ...(then[id]?.hidden || then[id]?.not_a_face ? [" ", mark(then[id])] : []),
  ]);
