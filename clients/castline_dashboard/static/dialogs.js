// Questions and passing messages.
// @ts-nocheck

import { castApi } from "./api.js";
import { button, h } from "./dom.js";
import { face } from "./faces.js";
import { duration, nameOf } from "./text.js";

const TOAST_MS = 8000;
const MAX_TOASTS = 3;

addEventListener("keydown", (event) => {
  const typing = event.target.matches?.("input:not([type=checkbox])");
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !typing) {
    Array.from(document.querySelectorAll(".toast button")).at(-1)?.click();
  }
});

export function toast(text, { kind = "", action } = {}) {
  const toasts = document.getElementById("toasts");
  const element = h(`p.toast${kind}`, h("span", text), action);
  action?.addEventListener("click", () => element.remove());
  toasts.replaceChildren(...[...toasts.children, element].slice(-MAX_TOASTS));
  setTimeout(() => element.remove(), TOAST_MS);
}

/** Resolves to the `value` of the button that was pressed, which is empty for Cancel and Escape. */
function ask(title, content, confirm) {
  const cancel = button("Cancel", () => dialog.close());
  const form = h("form", { method: "dialog" }, h("h2", title), content, h("div.actions", cancel, confirm));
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

/** Resolves to the id of one of the cast's other people. */
export function choosePerson(title, cast, except) {
  const choices = h("div.choices");
  const input = h("input", { type: "search", placeholder: "Search by name", "aria-label": "Search by name" });
  input.oninput = async () => {
    const q = input.value;
    const { people, fault } = await castApi(cast)
      .get("people", { q, limit: 24, unlisted: q !== "" })
      .catch((error) => ({ people: [], fault: error.code ? error.message : "Castline did not answer." }));
    const offered = people.filter((person) => person.id !== except).map(choice);
    if (q === input.value) choices.replaceChildren(...(offered.length ? offered : [h("p.muted", fault ?? "Nobody matches.")]));
  };
  input.oninput();
  input.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // It would press the first choice.
    choices.querySelector("button")?.focus();
  };
  return ask(title, [input, choices]);
}

function choice(person) {
  const words = h("span.words", h("span.name", nameOf(person)), " ", h("span.seen", duration(person.screen_time)));
  return h("button.chip", { value: person.id }, face(person.thumbnail), words);
}
