// Questions and passing messages.
// @ts-nocheck

import { button, h } from "./dom.js";

const TOAST_MS = 8000;
const MAX_TOASTS = 3;

addEventListener("keydown", (event) => {
  const typing = event.target.matches?.("textarea, input:not([type=checkbox], [type=file])");
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !typing && !event.repeat && !document.querySelector("dialog:modal")) {
    Array.from(document.querySelectorAll(".toast button")).at(-1)?.click();
  }
});

// Back and Forward leave the page that a question was about. A new address has no state yet, and may only follow a merge.
addEventListener("popstate", ({ state }) => state && document.querySelectorAll("dialog:modal").forEach((dialog) => dialog.close("")));

/** @type {(text: unknown, options?: { kind?: string, action?: HTMLElement }) => void} */
export function toast(text, { kind = "", action } = {}) {
  const toasts = document.getElementById("toasts");
  const element = h(`p.toast${kind}`, h("span", text), action);
  action?.addEventListener("click", () => {
    if (element.matches(":focus-within")) document.querySelector("main").focus({ preventScroll: true });
    element.remove();
  });
  toasts.replaceChildren(...[...toasts.children, element].slice(-MAX_TOASTS));
  const leave = () => (element.matches(":hover, :focus-within") ? setTimeout(leave, TOAST_MS) : element.remove());
  setTimeout(leave, TOAST_MS);
}

/** Resolves to the `value` of the button that was pressed, which is empty for Cancel, for Escape, and if it is being asked already. */
export function ask(title, content, ...answers) {
  const isAsked = Array.from(document.querySelectorAll("dialog:modal")).some((each) => each.ariaLabel === title);
  if (isAsked) return Promise.resolve("");
  const cancel = button("Cancel", () => dialog.close());
  const form = h("form", { method: "dialog" }, h("h2", title), content, h("div.actions", cancel, answers));
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  dialog.scrollTop = 0; // The focus may have gone to a button at the foot of a long question.
  return new Promise((answer) => (dialog.onclose = () => answer(dialog.returnValue))).finally(() => dialog.remove());
}

export const confirmed = (title, text, verb) => ask(title, h("p", text), h("button.danger", { value: "yes" }, verb));

export async function askText(title, label, value) {
  const input = h("input", { value, maxLength: 200, autofocus: true });
  const saved = await ask(title, h("label.field", label, input), h("button.primary", { value: "yes" }, "Save"));
  return saved ? input.value.trim() : null;
}
