// The form in which names are searched. It follows `searchable` in messages/text.py, and a test compares the two.

/** @type {Record<string, string>} These have no accent that Unicode could take off. */
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", æ: "ae", œ: "oe", þ: "th", ħ: "h", ŧ: "t", ŋ: "n", ə: "e", ß: "ss", ς: "σ" };

/**
 * Unlike the vowel signs of Indian scripts, an accent has a combining class, so Unicode sorts it before U+0345.
 * @param {string} mark
 */
const isAccent = (mark) => `\u0345${mark}`.normalize("NFD").startsWith(mark);

/**
 * Letter case, spacing and accents do not count.
 * @param {string} text
 */
export function searchable(text) {
  const unaccented = text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, (mark) => (isAccent(mark) ? "" : mark));
  return Array.from(unaccented, (letter) => PLAIN_LETTERS[letter] ?? letter).join("").replace(/\s+/g, " ").trim();
}
