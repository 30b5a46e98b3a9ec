// The form in which one person is enrolled.

import { attempt } from "../analyst.js";
import { isolated } from "../bidi.js";
import { confirmSent } from "../corrections/cast.js";
import { h } from "../dom.js";
import { photoInput } from "../photos.js";
import { identityLink, personLink } from "../routes.js";
import { wakeUp } from "../wake.js";
import { enrolInCast } from "./enrol-in-cast.js";
import { enrolAsking, isTaken } from "./enrol.js";
import { announce, faultList } from "./outcome.js";

/** @param {string[] | null} casts The only ones that the token is for, or null for all. */
export function enrolPanel(casts) {
  const name = h("input", { required: true, maxLength: 200, pattern: ".*\\S.*", dir: "auto" });
  const [photos, submit] = [photoInput({ multiple: true, required: true }), h("button.primary", casts ? "Enrol and watch" : "Enrol")];
  const [watch, cast] = [h("input", { type: "checkbox" }), h("select", casts?.map((each) => new Option(each, each)))];
  const report = h("div.report", { "aria-live": "polite" });
  const choice = casts ? h("label.field", "Cast", cast) : h("label.check", watch, "Watch: alert when they come on air");
  const fields = [h("label.field", "Name", name), h("label.field", "Photos of them alone", photos), choice];
  const form = h("form.panel.write", h("h2", "Enrol someone"), fields, submit, report);

  /** @param {File[]} files */
  async function inGallery(files) {
    const outcome = await enrolAsking({ name: name.value.trim(), watch: watch.checked }, files);
    announce(outcome, `Enrolled ${isolated(outcome.name)}.`);
    if (isTaken(outcome) && outcome.identity) report.append(h("a", { href: identityLink(outcome.identity) }, `Open ${isolated(outcome.name)}`));
    report.append(faultList(outcome.faults));
    return isTaken(outcome);
  }

  /** @param {File[]} files */
  async function inCast(files) {
    const entry = await enrolInCast(cast.value, name.value.trim(), files);
    if (!entry) return false;
    confirmSent(cast.value, entry, "Enrolled and watched.");
    if (entry.person) report.append(h("a", { href: personLink(cast.value, entry.person) }, "Open their page"));
    wakeUp();
    return true;
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    report.replaceChildren();
    if (await attempt((casts ? inCast : inGallery)(Array.from(photos.files ?? [])))) {
      const [watching, chosenCast] = [watch.checked, cast.value];
      form.reset(); // Emptying the fields one by one would mark them as invalid.
      [watch.checked, cast.value] = [watching, chosenCast];
    }
    submit.disabled = false;
    if (document.activeElement === document.body) name.focus();
  };
  return form;
}
