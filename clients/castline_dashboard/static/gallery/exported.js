// What an unpacked export has beside its photos.

import { refused, sendEntries } from "./enrol.js";

export const EMBEDDINGS = "gallery.jsonl";
export const ATTRIBUTES = "attributes.csv";
const LINES_AT_ONCE = 200; // The most entries that one request takes.

/**
 * An export percent-encodes what a file name cannot hold.
 * @param {string} folder
 * @param {boolean} isExport
 */
export const nameOfFolder = (folder, isExport) =>
  isExport ? folder.replace(/%([0-7][\da-f])/gi, (_, code) => String.fromCharCode(parseInt(code, 16))) : folder;

/**
 * Enrols each line, which is a face that has no picture or a name that has no face.
 * @param {File} file
 * @param {boolean} watch
 */
export async function* enrolLines(file, watch) {
  const texts = (await file.text()).split("\n");
  const lines = texts.flatMap((text, at) => (text.trim() ? [{ place: `${EMBEDDINGS}:${at + 1}`, text }] : []));
  for (let first = 0; first < lines.length; first += LINES_AT_ONCE) {
    const batch = lines.slice(first, first + LINES_AT_ONCE).map(({ place, text }) => ({ place, entry: entryOf(text, watch) }));
    const entries = batch.flatMap(({ entry }) => entry ?? []);
    const answers = entries.length ? await sendEntries(entries) : [];
    for (const line of batch) {
      yield { ...line, answer: (line.entry && answers.shift()) ?? refused("", "it is no JSON object with a name and an embedding") };
    }
  }
}

/**
 * @param {string} text
 * @param {boolean} watch
 */
function entryOf(text, watch) {
  try {
    const { name, model, embedding } = JSON.parse(text);
    if (typeof name !== "string" || embedding === undefined) return null;
    return { name, model, watch, faces: embedding === null ? [] : [{ embedding }] };
  } catch {
    return null;
  }
}
