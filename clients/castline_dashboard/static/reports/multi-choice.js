// A filter: a button that opens a searchable list of boxes to tick. With none ticked, it lets everything through.

import { inWords } from "../api.js";
import { button, h, setText } from "../dom.js";
import { searchable } from "../searchable.js";
import { counted } from "../text.js";

/** @typedef {{ value: string, label: string }} Offer */

const MOST_SHOWN = 100;

/**
 * @param {Offer[]} offers
 * @param {string} text
 */
export const matching = (offers, text) => offers.filter(({ label }) => searchable(label).includes(searchable(text)));

export class MultiChoice {
  /** @type {Map<string, string>} The label of each value that is ticked. */
  #chosen = new Map();
  /** @type {Offer[]} */
  #found = [];
  #searches = 0;
  #summary = h("bdi");
  #list = h("div.offers");
  #note = h("p.muted");
  #search;
  #all = button("", () => this.#change(this.#found, true, true));
  #source;
  #onChange;
  element;

  /**
   * @param {string} title
   * @param {{ find(text: string): Offer[] | Promise<Offer[]>, label?(value: string): string | Promise<string>, none: string }} source
   * @param {() => void} onChange
   */
  constructor(title, source, onChange) {
    this.#source = source;
    this.#onChange = onChange;
    this.#search = h("input", { type: "search", placeholder: "Search", "aria-label": `Search ${title.toLowerCase()}`, maxLength: 200, oninput: () => this.#offer() });
    const clear = button("Clear", () => this.#change(this.#ticked, false, true));
    const opener = h("summary.button", h("span.muted", title), " ", this.#summary);
    const menu = h("div.menu", { role: "group", "aria-label": title }, this.#search, this.#list, this.#note, h("div.actions", clear, this.#all));
    const element = (this.element = h("details.multi-choice", opener, menu));
    element.ontoggle = () => {
      if (!element.open) return;
      this.#search.value = "";
      this.#search.focus();
      this.#offer();
    };
    element.onkeydown = (event) => {
      if (event.key !== "Escape" || !element.open) return;
      event.stopPropagation(); // It would close the player too.
      element.open = false;
      opener.focus();
    };
    for (const elsewhere of ["click", "keyup"]) addEventListener(elsewhere, (event) => (element.open &&= event.composedPath().includes(element)));
    this.#summarise();
  }

  get values() {
    return [...this.#chosen.keys()];
  }

  set values(values) {
    const chosen = (this.#chosen = new Map(values.map((value) => [value, this.#chosen.get(value) ?? value])));
    this.element.open = false;
    this.#summarise();
    for (const value of values.slice(0, MOST_SHOWN)) {
      Promise.resolve(this.#source.label?.(value) ?? value).then((label) => {
        if (chosen.has(value)) chosen.set(value, label);
        this.#summarise();
      });
    }
  }

  get #ticked() {
    return Array.from(this.#chosen, ([value, label]) => ({ value, label }));
  }

  /** Those that are ticked come first, so that they can be found again among hundreds. */
  async #offer() {
    const [number, text] = [++this.#searches, this.#search.value.trim()];
    try {
      const found = await this.#source.find(text);
      if (number !== this.#searches) return;
      this.#found = [...matching(this.#ticked, text), ...found.filter(({ value }) => !this.#chosen.has(value))];
    } catch (error) {
      return setText(this.#note, inWords(error));
    }
    const { length } = this.#found;
    this.#list.replaceChildren(...this.#found.slice(0, MOST_SHOWN).map((offer) => this.#box(offer)));
    const whyEmpty = text ? "Nothing matches." : this.#source.none;
    setText(this.#note, length > MOST_SHOWN ? `Search to see the other ${(length - MOST_SHOWN).toLocaleString("en")}.` : length ? "" : whyEmpty);
    setText(this.#all, `Tick ${counted(length, "match", "matches")}`);
    this.#all.hidden = !text || length < 2;
  }

  /** @param {Offer} offer */
  #box(offer) {
    const box = h("input", { type: "checkbox", checked: this.#chosen.has(offer.value), onchange: () => this.#change([offer], box.checked) });
    return h("label.check", box, h("bdi", offer.label));
  }

  /**
   * @param {Offer[]} offers
   * @param {boolean} isTicked
   */
  #change(offers, isTicked, needsRedrawing = false) {
    for (const { value, label } of offers) {
      if (isTicked) this.#chosen.set(value, label);
      else this.#chosen.delete(value);
    }
    if (needsRedrawing) this.#offer();
    this.#summarise();
    this.#onChange();
  }

  #summarise() {
    const labels = [...this.#chosen.values()];
    setText(this.#summary, labels.length > 1 ? `${labels.length} chosen` : (labels[0] ?? "All"));
    this.element.classList.toggle("in-use", labels.length > 0);
  }
}
