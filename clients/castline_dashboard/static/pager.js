// Moves through a long list a page at a time, so that its last page costs no more than its first.

import { button, h, setText } from "./dom.js";
import { wakeUp } from "./wake.js";

export class Pager {
  #size;
  #list;
  #offset = 0;
  #turns = 0;
  #turnsShown = 0;
  #place = h("span", { tabIndex: -1 });
  #previous = button("Previous", () => this.#turn(-1));
  #next = button("Next", () => this.#turn(1));
  element = h("p.more", { hidden: true }, this.#previous, this.#place, this.#next);

  /**
   * @param {number} size
   * @param {{ letGo(): void }} list It shows the pages.
   */
  constructor(size, list) {
    this.#size = size;
    this.#list = list;
  }

  /** Goes to the first page, as when a filter has changed. */
  startOver = () => {
    this.#offset = 0;
    this.#turns++;
    wakeUp();
  };

  /**
   * Fetches the present page, or the last one if the list no longer reaches so far.
   * @template {{ total: number }} P
   * @param {(paging: { offset: number, limit: number }) => Promise<P>} fetchPage
   * @returns {Promise<P>}
   */
  async load(fetchPage) {
    const [offset, turns] = [this.#offset, this.#turns];
    const page = await fetchPage({ offset, limit: this.#size });
    if (offset > 0 && offset >= page.total) {
      this.#offset = this.#size * Math.max(0, Math.ceil(page.total / this.#size) - 1);
      this.#turns++;
      return this.load(fetchPage);
    }
    // Turning scrolls the list under the pointer, where it would keep the old page's rows above the new ones.
    if (turns !== this.#turnsShown) this.#list.letGo();
    this.#turnsShown = turns;
    const end = Math.min(offset + this.#size, page.total);
    const [first, last, total] = [offset + 1, end, page.total].map((count) => count.toLocaleString("en"));
    setText(this.#place, `${first}–${last} of ${total}`);
    this.#enable(this.#previous, offset > 0);
    this.#enable(this.#next, end < page.total);
    this.element.hidden = page.total <= this.#size;
    return page;
  }

  /** @param {number} pages */
  #turn(pages) {
    this.#offset = Math.max(0, this.#offset + pages * this.#size);
    this.#turns++;
    const list = this.element.parentElement;
    if (list && list.getBoundingClientRect().top < 0) list.scrollIntoView();
    wakeUp();
  }

  /**
   * @param {HTMLButtonElement} control
   * @param {boolean} enabled
   */
  #enable(control, enabled) {
    if (!enabled && document.activeElement === control) this.#place.focus({ preventScroll: true });
    control.disabled = !enabled;
  }
}
