// What a merge or a link asks first: it shows both faces, and says what would be lost.

import { named } from "../bidi.js";
import { ask } from "../dialogs.js";
import { h } from "../dom.js";
import { isSameName } from "../gallery/questions.js";
import { called, figureOf, isIdentity, sideBySide } from "./figures.js";

/** @import { Someone } from "./figures.js" */

/**
 * The questions of an action that makes one of two. With nothing to lose and no objection, it asks none.
 * @param {"Merge" | "Link"} verb
 * @param {Someone} joining
 * @param {Someone} staying
 */
export function joiningQuestions(verb, joining, staying) {
  const losses = [lostName(joining, staying), ...lostAttributes(joining, staying), changeInReports(joining, staying)].filter(Boolean);
  let hasAsked = false;
  /** @param {string} [objection] */
  const insist = (objection) => {
    const faces = sideBySide(figureOf(joining, verb === "Merge" ? "Is merged" : "Is linked"), figureOf(staying, "Stays"));
    // An objection may follow a yes to the losses. The same question again would look as if that press was lost.
    const [title, untold] = hasAsked ? [`One more doubt. ${verb} them all the same?`, []] : [`${verb} these two?`, losses];
    hasAsked = true;
    const warnings = [objection && firstSentence(objection), ...untold].map((words) => words && h("p.caution", words));
    return ask(title, [faces, ...warnings], h("button.danger", { value: "yes" }, `${verb} anyway`));
  };
  // The gateway objects to two names that were given here, so that one question does for all.
  const willBeQuestioned = haveOtherNames(joining, staying) && [joining, staying].every((each) => isIdentity(each) || !each.shared_name);
  return { verb, insist, confirm: async () => (!losses.length || willBeQuestioned || (await insist()) ? {} : null) };
}

/**
 * The gateway goes on to warn of what the question says anyway.
 * @param {string} text
 */
const firstSentence = (text) => text.replace(/(?<=\.) .*/, "");

/** @type {(one: Someone, other: Someone) => boolean} */
const haveOtherNames = (one, other) => one.name !== null && other.name !== null && !isSameName(one.name, other.name);

/**
 * @param {Someone} joining
 * @param {Someone} staying
 */
function lostName(joining, staying) {
  if (!haveOtherNames(joining, staying)) return null;
  // In a cast, a name that was given there outweighs one that is shared from an identity.
  const isOutweighed = !isIdentity(joining) && !isIdentity(staying) && staying.shared_name && !joining.shared_name;
  const [lost, kept] = (isOutweighed ? [staying, joining] : [joining, staying]).map((each) => named(called(each)));
  return ["The name ", lost, " is lost. Both will be called ", kept, "."];
}

/**
 * @param {Someone} joining
 * @param {Someone} staying
 */
function lostAttributes(joining, staying) {
  if (!isIdentity(joining) || !isIdentity(staying)) return [];
  const differing = Object.entries(joining.attributes).filter(([key, value]) => Object.hasOwn(staying.attributes, key) && staying.attributes[key] !== value);
  return differing.map(([key, value]) => ["The ", named(key), " ", named(value), " is lost, and ", named(staying.attributes[key]), " stays."]);
}

/** @param {Someone} someone */
const whyLeftOut = (someone) => !isIdentity(someone) && (someone.not_a_face ? "marked as not a face" : someone.hidden && "hidden");

/**
 * @param {Someone} joining
 * @param {Someone} staying
 */
function changeInReports(joining, staying) {
  const [before, after] = [joining, staying].map(whyLeftOut);
  const [who, whom] = [joining, staying].map((each) => named(called(each)));
  if (after && !before) return [whom, ` is ${after}, so the appearances of `, who, " will leave the list and all reports."];
  return before && !after && !isIdentity(staying) ? [who, ` is ${before}. Their appearances will count in reports again.`] : null;
}
