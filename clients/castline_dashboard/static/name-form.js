// Naming a person or an identity, and the field for it.

import { isolated, named } from "./bidi.js";
import { labelOf } from "./directory/views.js";
import { h } from "./dom.js";
import { nameOf } from "./text.js";

/** @import { Identity, Person } from "./models" */

/**
 * @param {string} label What they are called so far.
 * @param {string | null} name
 */
const namingWords = (label, name) => ({
  question: name ? `Give ${isolated(label)} the name ${isolated(name)}?` : `Remove the name of ${isolated(label)}?`,
  verb: name ? "Save name" : "Remove name",
  done: () => (name ? ["Named ", named(name), "."] : "Name removed."),
});

/** @type {(name: string | null) => (person: Person) => import("./corrections/cast.js").Action} */
export const namingPerson = (name) => (person) => ({ correction: { action: "name", person: person.id, name }, ...namingWords(nameOf(person), name) });

/** @type {(name: string | null) => (identity: Identity) => import("./corrections/directory.js").Action} */
export const namingIdentity = (name) => (identity) => ({
  correction: { action: "name", identity: identity.id, name },
  ...namingWords(labelOf(identity), name),
});

/**
 * @template {{ name: string | null }} Named
 * @param {(seen: Named, name: string | null) => Promise<unknown>} save It is given them as they were when the typing began.
 */
export function nameForm(save) {
  const input = h("input", { placeholder: "Give a name", "aria-label": "Name", maxLength: 200, dir: "auto" });
  const form = h("form.inline.write", input, h("button.primary", "Save name"));
  /** @type {Named} */
  let latest;
  /** @type {Named | null} */
  let whenTypingBegan = null;
  /** @type {string | null | undefined} */
  let saved;
  input.oninput = () => void (whenTypingBegan = input.value === input.defaultValue ? null : (whenTypingBegan ?? latest));
  form.onsubmit = async (event) => {
    event.preventDefault();
    const name = input.value.trim() || null;
    // The name that they have can be saved once, which confirms an automatic or a shared one.
    if (name === latest.name && (name === saved || name === null)) return;
    if (!(await save(whenTypingBegan ?? latest, name))) return;
    saved = name;
    if (name === (input.value.trim() || null)) whenTypingBegan = null;
  };
  /** @param {Named} now */
  const fill = (now) => {
    latest = now;
    if (input.defaultValue === (now.name ?? "")) return;
    const typed = input.value;
    input.defaultValue = now.name ?? "";
    input.value = whenTypingBegan ? typed : input.defaultValue;
  };
  return Object.assign(form, { fill });
}
