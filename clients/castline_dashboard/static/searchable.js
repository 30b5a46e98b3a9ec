// The form in which names are searched. It follows `searchable` in messages/text.py, and a test compares the two.

/** @type {Record<string, string>} These have no accent that Unicode could take off. */
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ħ: "h", ı: "i", ß: "ss", ς: "σ" };

/**
 * Letter case, spacing and accents do not count.
 * @param {string} text
 */
export function searchable(text) {
  const unaccented = text.normalize("NFKD").toLowerCase().replace(/\p{Mn}/gu, "");
  return Array.from(unaccented, (letter) => PLAIN_LETTERS[letter] ?? letter).join("").replace(/\s+/g, " ").trim();
}
