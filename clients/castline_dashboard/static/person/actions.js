// What an analyst can do to a person of a cast.

import { isolated } from "../bidi.js";
import { correct } from "../corrections/cast.js";
import { joiningQuestions } from "../corrections/joining.js";
import { button } from "../dom.js";
import { erasePerson } from "../erase.js";
import { choosePerson } from "../picker.js";
import { link } from "../routes.js";
import { nameOf } from "../text.js";
import { confirmWithdrawal } from "./elsewhere.js";

/** @import { Action } from "../corrections/cast.js" */
/** @import { Person } from "../models" */

/** @param {Person} person */
export const who = (person) => isolated(nameOf(person));

/** @type {(person: Person, into: Person) => Action} */
export const merging = (person, into) => ({
  correction: { action: "merge", person: person.id, into: into.id },
  question: `Merge ${who(person)} into ${who(into)}?`,
  done: "Merged.",
  ...joiningQuestions("Merge", person, into),
});

/** For each mark, the label of its button and what is said afterwards: first to set it, then to take it away. */
const MARKS = {
  watched: { action: "watch", set: ["Watch", "Watched."], lift: ["Stop watching", "No longer watched."] },
  hidden: { action: "hide", set: ["Hide", "Hidden."], lift: ["Show again", "Shown again."] },
  not_a_face: { action: "not_a_face", set: ["Not a face", "Marked as not a face."], lift: ["This is a face", "Marked as a face again."] },
};

/**
 * @param {string} cast
 * @param {Person} person
 * @param {keyof typeof MARKS} mark
 */
function toggle(cast, person, mark) {
  const { action, set, lift } = MARKS[mark];
  const [verb, done] = person[mark] ? lift : set;
  /** @param {Person} now */
  const plan = (now) => ({
    correction: { action, person: now.id, [mark]: !person[mark] },
    question: `Apply “${verb}” to ${who(now)}?`,
    verb,
    done,
    confirm: mark === "watched" || person[mark] ? undefined : () => confirmWithdrawal(cast, now, verb),
  });
  return button(verb, () => correct(cast, [person], plan));
}

/**
 * The buttons of a person's page. They act on the person as they are given here.
 * @param {string} cast
 * @param {Person} person
 * @param {boolean} isWatchedEverywhere
 */
export function actionsFor(cast, person, isWatchedEverywhere) {
  const merge = async () => {
    const into = await choosePerson(`Who is ${who(person)}?`, cast, person.id);
    if (into) await correct(cast, [person, into], merging);
  };
  const erase = async () => {
    if (await erasePerson(cast, person)) location.replace(link(cast));
  };
  const eraser = button("Erase…", erase, ".danger");
  if (person.former) return [eraser];
  const watcher = (person.watched || !isWatchedEverywhere) && toggle(cast, person, "watched");
  return [button("Merge into…", merge), watcher, toggle(cast, person, "hidden"), toggle(cast, person, "not_a_face"), eraser];
}
