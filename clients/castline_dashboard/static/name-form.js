// The field in which a person or an identity is named.

import { h } from "./dom.js";

/** @param {(name: string | null, done: string) => unknown} save */
export function nameForm(save) {
  const input = h("input", { placeholder: "Give a name", "aria-label": "Name", maxLength: 200 });
  const form = h("form.inline.write", input, h("button.primary", "Save name"));
  form.onsubmit = (event) => {
    event.preventDefault();
    const name = input.value.trim() || null;
    save(name, name ? `Named ${name}.` : "Name removed.");
  };
  /**
   * Typing is overwritten only when the name itself changes.
   * @param {{ name: string | null }} named
   */
  const fill = ({ name }) => {
    if (input.defaultValue !== (name ?? "")) input.value = input.defaultValue = name ?? "";
  };
  return Object.assign(form, { fill });
}
