// Takes an analyst's action from the press to the answer, for a cast and for the directory alike.
// An action holds only for people as the analyst saw them. If they have changed since, it asks again.

import { attempt } from "../analyst.js";
import { ask, toast } from "../dialogs.js";
import { orNull } from "../directory/api.js";
import { h } from "../dom.js";
import { signature } from "../session.js";
import { wakeUp } from "../wake.js";
import { called, figureOf, sideBySide } from "./figures.js";
import { once } from "./once.js";

/** @import { Someone } from "./figures.js" */
/** @typedef {{ action: string } & Record<string, unknown>} Correction */
/**
 * @template Entry
 * @typedef {object} Action
 * @property {Correction} correction
 * @property {string | ((entry: Entry) => unknown)} done What to say once it is done, if anything.
 * @property {string} [question] The action as a question, for when it has to be asked again.
 * @property {string} [verb] The label of the button that says yes to that.
 * @property {() => Promise<object | null>} [confirm] Asks first. Resolves to more fields for the correction, or to null for no.
 * @property {() => Promise<void>} [afterwards] What follows, if it went through.
 * @property {(objection: string) => Promise<unknown>} [insist] Asks whether to overrule the gateway's objection.
 */
/**
 * @template Entry
 * @typedef {object} Desk
 * @property {string | null} cast
 * @property {(body: object) => Promise<Entry>} post
 * @property {(someone: Someone) => Promise<Someone>} lookUp
 * @property {(entry: Entry, done: unknown) => void} announce
 */

export const PENDING = "Saved, but not complete yet. Castline will finish it by itself.";

/**
 * The version that each has after the analyst's own correction, by the version before it.
 * Without this, an action that follows another before the page has caught up would count as stale.
 * @type {Map<string, string>}
 */
const ownChanges = new Map();
/** @type {Promise<unknown>} */
let lastSent = Promise.resolve();

/**
 * Resolves to the entry in the trail, or to null if nothing was done. It tells the analyst either way.
 * @template Entry
 * @template {Someone[]} Seen
 * @param {Desk<Entry>} desk
 * @param {Seen} seen Those whom it is about, as the analyst saw them when they began.
 * @param {(...people: Seen) => Action<Entry>} plan
 * @returns {Promise<Entry | null>}
 */
export function carryOut(desk, seen, plan) {
  const what = [desk.cast, plan(...seen).correction, seen.map(({ version }) => version)];
  return once(what, () => attempt(negotiate(desk, seen, plan)).finally(wakeUp));
}

/**
 * @template Entry
 * @template {Someone[]} Seen
 * @param {Desk<Entry>} desk
 * @param {Seen} seen
 * @param {(...people: Seen) => Action<Entry>} plan
 * @returns {Promise<Entry | null>}
 */
async function negotiate(desk, seen, plan) {
  const { correction, done, confirm, insist, afterwards } = plan(...seen);
  try {
    const more = confirm ? await confirm() : {};
    if (!more) return null;
    const entry = await send(desk, seen, { ...correction, ...more }).catch(async (error) => {
      if (error.code !== "confirm" || !insist) throw error;
      return (await insist(error.message)) ? send(desk, seen, { ...correction, ...more, force: true }) : null;
    });
    if (entry) await afterwards?.();
    if (entry && done) desk.announce(entry, typeof done === "string" ? done : done(entry));
    return entry;
  } catch (error) {
    if (!(error instanceof Error && "code" in error && error.code === "stale")) throw error;
    ownChanges.clear();
    wakeUp();
    const now = /** @type {Seen} */ (await Promise.all(seen.map((each) => desk.lookUp(each).catch(orNull))));
    const isStillPossible = now.every(Boolean) && new Set(now.map(({ id }) => id)).size === now.length;
    if (!isStillPossible) toast(error.message, { kind: ".fault" });
    return isStillPossible && (await askAgain(error.message, seen, now, plan(...now))) ? negotiate(desk, now, plan) : null;
  }
}

/**
 * Corrections go one at a time, so that each knows what the one before it changed.
 * @template Entry
 * @param {Desk<Entry>} desk
 * @param {Someone[]} seen
 * @param {Correction} correction
 */
function send(desk, seen, correction) {
  const keyOf = (/** @type {Someone} */ { id }, /** @type {string} */ version) => JSON.stringify([desk.cast, id, version]);
  /** @type {(someone: Someone, version?: string) => string} */
  const expected = (someone, version = someone.version) => {
    const next = correction.action !== "erase" && ownChanges.get(keyOf(someone, version));
    return next ? expected(someone, next) : version;
  };
  const sent = lastSent.then(async () => {
    const expect = Object.fromEntries(seen.map((each) => [each.id, expected(each)]));
    return { expect, entry: await desk.post({ ...correction, expect, by: signature() }) };
  });
  lastSent = sent
    .then(async ({ expect }) => {
      if (correction.action === "undo") ownChanges.clear();
      for (const each of correction.action === "erase" ? [] : seen) {
        const now = await desk.lookUp(each);
        ownChanges.delete(keyOf(each, now.version));
        if (now.id === each.id && now.version !== expect[each.id]) ownChanges.set(keyOf(each, expect[each.id]), now.version);
      }
    })
    .catch(() => {}); // The caller hears of a refusal, and a failed look-up only costs a question.
  return sent.then(({ entry }) => entry);
}

/**
 * Resolves to whether to go on with the people as they are now.
 * @param {string} whatHappened
 * @param {Someone[]} seen
 * @param {Someone[]} now
 * @param {{ question?: string, verb?: string }} action
 */
export function askAgain(whatHappened, seen, now, { question = "Go on?", verb = "Go on" }) {
  const figures = seen.flatMap((before, at) => {
    const isAnother = before.id !== now[at].id || called(before) !== called(now[at]);
    return isAnother ? [figureOf(before, "As you saw them"), figureOf(now[at], "Now")] : [figureOf(now[at], "Now")];
  });
  const content = [h("p.caution", whatHappened), sideBySide(...figures), h("p", h("strong", question))];
  return ask("This has changed since you began", content, h("button", { value: "yes" }, verb));
}
