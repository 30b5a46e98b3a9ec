// A dialog in which someone is found by name and chosen by face.

import { castApi, inWords } from "./api.js";
import { named } from "./bidi.js";
import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { face, mark } from "./faces.js";
import { duration, nameOf } from "./text.js";

/** @import { Marks } from "./faces.js" */
/** @import { Person } from "./models" */
/**
 * @template T
 * @typedef {{ value: T, name: string, detail: string, picture?: string | null, marks?: Marks }} Choice
 */

export const OFFERED = 24;

/**
 * Resolves to the value of a choice, as it was when it was offered, or to null.
 * @template T
 * @param {string} title
 * @param {(text: string) => Promise<Choice<T>[]>} search
 * @param {{ filter?: HTMLElement, always?: Choice<T>[] }} options A change of the filter searches again.
 * @returns {Promise<T | null>}
 */
export async function choose(title, search, { filter, always = [] }) {
  /** @type {T | null} */
  let chosen = null;
  /** @param {Choice<T>} choice */
  const offer = ({ value, name, detail, picture, marks = {} }) => {
    const words = h("span.words", named(name, "span.name"), " ", h("span.seen", mark(marks), " ", detail));
    return h("button.chip", { value: "yes", onclick: () => void (chosen = value) }, picture !== undefined && face(picture), words);
  };
  const choices = h("div.choices");
  const input = h("input", { type: "search", placeholder: "Search by name", "aria-label": "Search by name", maxLength: 200 });
  let searches = 0;
  const searchAgain = async () => {
    const number = ++searches;
    const offered = await search(input.value.trim()).then(
      (found) => (found.length ? found.map(offer) : [h("p.muted", "Nobody matches.")]),
      (error) => [h("p.muted", inWords(error))],
    );
    if (number === searches) choices.replaceChildren(...offered);
  };
  input.oninput = searchAgain;
  filter?.addEventListener("change", () => {
    choices.replaceChildren();
    searchAgain();
  });
  searchAgain();
  input.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // It would press the first choice.
    choices.querySelector("button")?.focus();
  };
  input.autofocus = true;
  return (await ask(title, [always.length > 0 && h("div.choices", always.map(offer)), input, filter, choices])) ? chosen : null;
}

/**
 * Resolves to one of the cast's other people, to the value of one of the choices that are `always` there, or to null.
 * @template [T=never]
 * @param {string} title
 * @param {string} cast
 * @param {string | undefined} except
 * @param {Choice<T>[]} always
 * @returns {Promise<Person | T | null>}
 */
export function choosePerson(title, cast, except, always = []) {
  /** @type {(q: string) => Promise<Choice<Person | T>[]>} */
  const search = async (q) => {
    const kinds = [{ unlisted: q !== "" }, { hidden: true }];
    /** @type {{ people: Person[] }[]} */
    const pages = await Promise.all(kinds.map((kind) => castApi(cast).get("people", { q, limit: OFFERED, ...kind })));
    const people = new Map(pages.flatMap((page) => page.people).map((person) => [person.id, person]));
    return [...people.values()].filter(({ id }) => id !== except).map(personChoice);
  };
  return choose(title, search, { always });
}

/** @param {Person} person */
export const personChoice = (person) => ({ value: person, name: nameOf(person), picture: person.thumbnail, detail: duration(person.screen_time), marks: person });
