// Imports a folder of photos, or a spreadsheet's attributes.

import { attempt, signature, wakeUp } from "../analyst.js";
import { directoryPost } from "../directory/api.js";
import { button, h, setText } from "../dom.js";
import { enrol, enrolAsking, pathOf } from "./enrol.js";
import { announce, faultRow } from "./outcome.js";

/** @import { Enrolment } from "../models" */
/** @import { Entry, Outcome } from "./enrol.js" */

const PHOTO = /\.(jpe?g|png|webp)$/i;
const NO_PHOTO_MEANT = /(^|\/)(\.|Thumbs\.db$|desktop\.ini$)|^(gallery\.jsonl|attributes\.csv)$/;
const RESULTS = { changed: "imported", unchanged: "unchanged", pending: "being completed", confirm: "to decide", refused: "left out" };

export function importPanel() {
  const [folder, watch] = [h("input", { type: "file", webkitdirectory: true }), h("input", { type: "checkbox" })];
  const table = h("input", { type: "file", accept: ".csv,.tsv,.txt,text/csv" });
  const [progress, faults] = [h("p", { "aria-live": "polite" }), h("ul.faults")];

  /**
   * @param {HTMLInputElement} input
   * @param {(files: File[]) => Promise<void>} work
   */
  function importOnChoice(input, work) {
    input.onchange = async () => {
      const files = Array.from(input.files ?? []);
      if (!files.length) return;
      folder.disabled = table.disabled = true;
      faults.replaceChildren();
      setText(progress, "Importing…");
      await work(files).catch((error) => {
        const cause = error.code ? error.message : "Castline did not answer.";
        setText(progress, `The import stopped. ${cause} Importing again repeats nothing.`);
      });
      folder.disabled = table.disabled = false;
      input.value = ""; // So that the same choice counts as a change.
      wakeUp();
    };
  }

  importOnChoice(folder, async (files) => {
    const meant = files.filter((file) => !NO_PHOTO_MEANT.test(pathOf(file)));
    const others = meant.filter((file) => !PHOTO.test(file.name));
    faults.append(...others.map((file) => faultRow({ name: pathOf(file), reason: "it is no JPEG, PNG or WebP file" })));
    const [people, watched] = [byName(meant.filter((file) => PHOTO.test(file.name))), watch.checked];
    /** @type {Outcome[]} */
    const outcomes = [];
    for (const [name, photos] of people) {
      setText(progress, `Importing ${outcomes.length + 1} of ${people.size}: ${name}`);
      const entry = { name, watch: watched };
      const outcome = await enrol(entry, photos).catch((error) => refusal(name, error));
      faults.append(...outcome.faults.map(faultRow));
      if (outcome.result === "confirm") faults.append(questionRow(entry, outcome));
      if (outcome.result === "refused" && outcome.faults.length < photos.length) faults.append(refusalRow(outcome));
      outcomes.push(outcome);
    }
    setText(progress, summary(outcomes) || "The folder has no photos.");
  });

  importOnChoice(table, async ([file]) => {
    /** @type {{ entries: Enrolment[] }} */
    const { entries } = await directoryPost("gallery/attributes", file, { by: signature() });
    faults.append(...entries.filter(({ result }) => result === "refused" || result === "confirm").map(refusalRow));
    setText(progress, summary(entries) || "The file has no rows.");
  });

  return h(
    "section.panel.write.all-casts",
    h("h2", "Import"),
    h("label.check", watch, "Watch everyone in the folder"),
    h("label.field", "A folder of Name.jpg or Name/*.jpg", folder),
    h("label.field", "Attributes: a CSV file with a name column", table),
    h("div.report", progress, faults),
  );
}

/** @param {File[]} photos */
function byName(photos) {
  /** @type {Map<string, File[]>} */
  const people = new Map();
  for (const photo of photos.toSorted((a, b) => pathOf(a).localeCompare(pathOf(b)))) {
    const [first, ...deeper] = pathOf(photo).normalize().split("/");
    const name = deeper.length ? first : first.replace(PHOTO, "");
    people.set(name, [...(people.get(name) ?? []), photo]);
  }
  return people;
}

/**
 * One bad name or file does not stop the others, though a gateway that is away does.
 * @param {string} name
 * @param {Error & { code?: string }} error
 * @returns {Outcome}
 */
function refusal(name, error) {
  if (error.code !== "invalid") throw error;
  return { name, result: "refused", reason: error.message, identity: null, correction: null, faults: [], unsent: [] };
}

/** @param {Pick<Enrolment, "name" | "reason">} entry */
const refusalRow = ({ name, reason }) => faultRow({ name, reason: reason ?? "it was refused" });

/**
 * A question waits in the list, so that it does not hold up the rest of the folder.
 * @param {Entry} entry
 * @param {Outcome} outcome
 */
function questionRow(entry, outcome) {
  const row = refusalRow(outcome);
  const decide = async () => {
    const decided = await attempt(enrolAsking(entry, outcome.unsent));
    if (!decided) return;
    announce(decided, `Enrolled ${decided.name}.`);
    row.replaceWith(...decided.faults.map(faultRow));
  };
  row.append(button("Decide…", decide));
  return row;
}

/**
 * "12 imported, 3 unchanged."
 * @param {Pick<Enrolment, "result">[]} entries
 */
function summary(entries) {
  const counts = Object.entries(RESULTS).flatMap(([result, words]) => {
    const count = entries.filter((entry) => entry.result === result).length;
    return count ? [`${count.toLocaleString("en")} ${words}`] : [];
  });
  return counts.length ? `${counts.join(", ")}.` : "";
}
