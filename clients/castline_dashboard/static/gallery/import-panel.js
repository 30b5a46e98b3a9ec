// Imports a folder of photos, an unpacked export, or a spreadsheet's attributes.

import { attempt } from "../analyst.js";
import { inWords } from "../api.js";
import { isolated } from "../bidi.js";
import { once } from "../corrections/once.js";
import { directoryPost } from "../directory/api.js";
import { button, h, setText } from "../dom.js";
import { signature } from "../session.js";
import { wakeUp } from "../wake.js";
import { decide, enrol, isTaken, pathOf, sendEntries } from "./enrol.js";
import { ATTRIBUTES, EMBEDDINGS, enrolLines, nameOfFolder } from "./exported.js";
import { announce, faultRow } from "./outcome.js";

/** @import { Enrolment } from "../models" */
/** @import { Entry, Query } from "./enrol.js" */
/** @typedef {Enrolment["result"][]} Results */

const PHOTO = /\.(jpe?g|png|webp)$/i;
const NO_PHOTO_MEANT = /(^|\/)(\.|thumbs\.db$|desktop\.ini$|__macosx\/)/i;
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
        setText(progress, `The import stopped. ${inWords(error)} Importing again repeats nothing.`);
      });
      folder.disabled = table.disabled = false;
      input.value = ""; // So that the same choice counts as a change.
      wakeUp();
    };
  }

  /**
   * @param {File} file
   * @param {boolean} watched
   */
  async function importLines(file, watched) {
    /** @type {Results} */
    const results = [];
    for await (const { place, entry, answer } of enrolLines(file, watched)) {
      if (!isTaken(answer)) faults.append(lineRow(place, entry, answer));
      results.push(answer.result);
      setText(progress, `Importing ${place}`);
    }
    return results;
  }

  /**
   * One result for each name, and one for each question.
   * @param {Map<string, File[]>} people
   * @param {boolean} watched
   */
  async function importPhotos(people, watched) {
    /** @type {Results} */
    const results = [];
    for (const [at, [name, photos]] of [...people].entries()) {
      setText(progress, `Importing ${at + 1} of ${people.size}: ${isolated(name)}`);
      const entry = { name, watch: watched };
      const outcome = await enrol(entry, photos);
      faults.append(...outcome.faults.map(faultRow), ...outcome.queries.map((query) => questionRow(entry, query)));
      if (outcome.result !== "confirm") results.push(outcome.result);
      results.push(...outcome.queries.map(() => /** @type {const} */ ("confirm")));
    }
    return results;
  }

  /** @param {File} file */
  async function importTable(file) {
    /** @type {{ entries: Enrolment[] }} */
    const { entries } = await directoryPost("gallery/attributes", file, { by: signature() });
    faults.append(...entries.filter((entry) => !isTaken(entry)).map(({ name, reason }) => faultRow({ name, reason: reason ?? "" })));
    return entries.map(({ result }) => result);
  }

  importOnChoice(folder, async (files) => {
    const [lines, attributes] = [EMBEDDINGS, ATTRIBUTES].map((name) => files.find((file) => pathOf(file) === name));
    const meant = files.filter((file) => file !== lines && file !== attributes && !NO_PHOTO_MEANT.test(pathOf(file)));
    const others = meant.filter((file) => !PHOTO.test(file.name));
    faults.append(...others.map((file) => faultRow({ name: pathOf(file), reason: "it is no JPEG, PNG or WebP file" })));
    const [people, watched] = [byName(meant.filter((file) => PHOTO.test(file.name)), Boolean(lines)), watch.checked];
    const said = [
      lines && summary(await importLines(lines, watched), `${EMBEDDINGS}: `),
      summary(await importPhotos(people, watched), lines || attributes ? "Photos: " : ""),
      attributes && summary(await importTable(attributes), `${ATTRIBUTES}: `),
    ];
    setText(progress, said.filter(Boolean).join(" ") || "The folder has no photos.");
  });

  importOnChoice(table, async ([file]) => setText(progress, summary(await importTable(file)) || "The file has no rows."));

  return h(
    "section.panel.write.all-casts",
    h("h2", "Import"),
    h("label.check", watch, "Watch everyone in the folder"),
    h("label.field", "A folder of Name.jpg or Name/*.jpg, or an unpacked export", folder),
    h("label.field", "Attributes: a CSV file with a name column", table),
    h("div.report", progress, faults),
  );
}

/**
 * @param {File[]} photos
 * @param {boolean} isExport
 */
function byName(photos, isExport) {
  /** @type {Map<string, File[]>} */
  const people = new Map();
  for (const photo of photos.toSorted((a, b) => pathOf(a).localeCompare(pathOf(b)))) {
    const [first, ...deeper] = pathOf(photo).normalize().split("/");
    const name = deeper.length ? nameOfFolder(first, isExport) : first.replace(PHOTO, "");
    people.set(name, [...(people.get(name) ?? []), photo]);
  }
  return people;
}

/**
 * A question waits in the list, so that it does not hold up the rest of the folder.
 * @param {Entry} entry
 * @param {Query} query
 */
function questionRow(entry, query) {
  const row = faultRow({ name: pathOf(query.photos[0]), reason: query.reason });
  const ask = async () => {
    const decided = await attempt(decide(entry, query));
    if (!decided || decided.result === "confirm") return;
    announce(decided, `Enrolled ${isolated(decided.name)}.`);
    row.replaceWith(...decided.faults.map(faultRow));
  };
  row.append(button("Decide…", ask));
  return row;
}

/**
 * An embedding has no picture to compare, so its question is answered in the row.
 * @param {string} place
 * @param {(Entry & { faces: object[] }) | null} entry
 * @param {Pick<Enrolment, "result" | "reason" | "bad_faces">} answer
 */
function lineRow(place, entry, { result, reason, bad_faces }) {
  const row = faultRow({ name: entry ? `${place}, ${entry.name}` : place, reason: bad_faces[0] ?? reason ?? "" });
  if (!entry || result !== "confirm") return row;
  const force = async () => {
    const [answer] = (await once(place, () => attempt(sendEntries([{ ...entry, force: true }])))) ?? [];
    if (answer) row.replaceWith(...(isTaken(answer) ? [] : [lineRow(place, entry, answer)]));
    wakeUp();
  };
  row.append(button("Enrol anyway", force));
  return row;
}

/**
 * "12 imported, 3 unchanged."
 * @param {Results} results
 */
function summary(results, label = "") {
  const counts = Object.entries(RESULTS).flatMap(([result, words]) => {
    const count = results.filter((each) => each === result).length;
    return count ? [`${count.toLocaleString("en")} ${words}`] : [];
  });
  return counts.length ? `${label}${counts.join(", ")}.` : "";
}
