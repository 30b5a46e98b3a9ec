// An identity's free attributes, such as party or role.

import { isolated, named } from "../bidi.js";
import { correctDirectory } from "../corrections/directory.js";
import { ask } from "../dialogs.js";
import { labelOf } from "../directory/views.js";
import { button, h } from "../dom.js";

/** @import { Identity } from "../models" */

/** @param {Identity} identity */
export const attributeList = ({ attributes }) =>
  Object.entries(attributes).map(([name, value]) => h("div", named(name, "dt"), named(value, "dd")));

/** @param {Identity} identity */
export async function editAttributes(identity) {
  const before = new Map(Object.entries(identity.attributes));
  const fields = [...before, ["", ""]].map(([name, value]) => fieldsOf(name, value));
  const rows = h("div.attribute-fields", fields.flat());
  const addRow = () => {
    const added = fieldsOf("", "");
    fields.push(added);
    rows.append(...added);
    added[0].focus();
  };
  const content = [h("p.muted", "Empty a value to take the attribute away."), rows, h("p", button("Add another", addRow))];
  if (!(await ask(`Attributes of ${isolated(labelOf(identity))}`, content, h("button.primary", { value: "yes" }, "Save")))) return;
  const after = new Map(fields.map(([name, value]) => [name.value.trim(), value.value.trim()]));
  // Only the changes are sent, so that what a colleague has changed meanwhile stays.
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter((name) => name && (before.get(name) ?? "") !== (after.get(name) ?? ""));
  const attributes = Object.fromEntries(changed.map((name) => [name, after.get(name) || null]));
  if (!changed.length) return;
  await correctDirectory([identity], (now) => ({
    correction: { action: "attributes", identity: now.id, attributes },
    question: `Save these attributes for ${isolated(labelOf(now))}?`,
    verb: "Save",
    done: "Attributes saved.",
  }));
}

/**
 * @param {string} name
 * @param {string} value
 */
function fieldsOf(name, value) {
  const nameField = h("input", { value: name, maxLength: 100, placeholder: "Role, say", "aria-label": "Attribute" });
  // A field of one line would drop the line breaks of a spreadsheet's cell.
  const valueField = h(value.includes("\n") ? "textarea" : "input", { value, maxLength: 1000, placeholder: "Value", "aria-label": "Value", dir: "auto" });
  valueField.oninput = () => (nameField.required = valueField.value.trim() !== "");
  return [nameField, valueField];
}
