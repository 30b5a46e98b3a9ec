// Questions and passing messages.
// @ts-nocheck

import { castApi, inWords } from "./api.js";
import { button, h } from "./dom.js";
import { face } from "./faces.js";
import { duration, nameOf } from "./text.js";

const TOAST_MS = 8000;
const MAX_TOASTS = 3;

addEventListener("keydown", (event) => {
  const typing = event.target.matches?.("textarea, input:not([type=checkbox], [type=file])");
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !typing) {
    Array.from(document.querySelectorAll(".toast button")).at(-1)?.click();
  }
});

/** @type {(text: string, options?: { kind?: string, action?: HTMLElement }) => void} */
export function toast(text, { kind = "", action } = {}) {
  const toasts = document.getElementById("toasts");
  const element = h(`p.toast${kind}`, h("span", text), action);
  action?.addEventListener("click", () => element.remove());
  toasts.replaceChildren(...[...toasts.children, element].slice(-MAX_TOASTS));
  setTimeout(() => element.remove(), TOAST_MS);
}

/** Resolves to the `value` of the button that was pressed, which is empty for Cancel and Escape. */
export function ask(title, content, ...answers) {
  const cancel = button("Cancel", () => dialog.close());
  const form = h("form", { method: "dialog" }, h("h2", title), content, h("div.actions", cancel, answers));
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((answer) => (dialog.onclose = () => answer(dialog.returnValue))).finally(() => dialog.remove());
}

export const confirmed = (title, text, verb) => ask(title, h("p", text), h("button.danger", { value: "yes" }, verb));

export async function askText(title, label, value) {
  const input = h("input", { value, maxLength: 200, autofocus: true });
  const saved = await ask(title, h("label.field", label, input), h("button.primary", { value: "yes" }, "Save"));
  return saved ? input.value.trim() : null;
}

/** Resolves to the id of one of those whom `search(text)` offers. A change of the `filter` searches again. */
export function choose(title, search, filter) {
  const choices = h("div.choices");
  const input = h("input", { type: "search", placeholder: "Search by name", "aria-label": "Search by name", maxLength: 200 });
  let searches = 0;
  input.oninput = async () => {
    const number = ++searches;
    const offered = await search(input.value).then(
      (found) => (found.length ? found.map(choice) : [h("p.muted", "Nobody matches.")]),
      (error) => [h("p.muted", inWords(error))],
    );
    if (number === searches) choices.replaceChildren(...offered);
  };
  filter?.addEventListener("change", () => {
    choices.replaceChildren();
    input.oninput();
  });
  input.oninput();
  input.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // It would press the first choice.
    choices.querySelector("button")?.focus();
  };
  return ask(title, [input, filter, choices]);
}

function choice({ id, name, picture, detail }) {
  return h("button.chip", { value: id }, face(picture), h("span.words", h("span.name", name), " ", h("span.seen", detail)));
}

/** Resolves to the id of one of the cast's other people. */
export function choosePerson(title, cast, except) {
  return choose(title, async (q) => {
    const { people } = await castApi(cast).get("people", { q, limit: 24, unlisted: q !== "" });
    return people.filter(({ id }) => id !== except).map(personChoice);
  });
}

export const personChoice = (person) => ({ id: person.id, name: nameOf(person), picture: person.thumbnail, detail: duration(person.screen_time) });
