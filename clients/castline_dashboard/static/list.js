// Lists that are updated in place, so that nothing moves from under the pointer or the focus.

/**
 * @template Value
 * @typedef {HTMLElement & { fill(value: Value): void }} Item
 */

const SLIDE = { duration: 450, easing: "cubic-bezier(0.2, 0, 0, 1)" };
const MAX_SLIDING = 200;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
let addressAsked = "";

/** Comes before each refresh. A new address is a new question, whose answer every list shows at once. */
export function noteAddress() {
  addressAsked = location.hash;
}

/**
 * It keeps its order while the pointer or the focus is in it.
 * @template Value
 */
export class LiveList {
  #list;
  #make;
  #keyOf;
  /** @type {Map<string, Item<Value>>} */
  #items = new Map();
  /** @type {string[]} */
  #keys = [];
  #isLetGo = false;
  #addressShown = "";
  slides = true;

  /**
   * @param {HTMLElement} list
   * @param {(first: Value) => Item<Value>} make
   * @param {(value: Value) => string} keyOf
   */
  constructor(list, make, keyOf = idOf) {
    this.#list = list;
    this.#make = make;
    this.#keyOf = keyOf;
    for (const leaving of ["pointerleave", "focusout"]) {
      list.addEventListener(leaving, () => requestAnimationFrame(() => this.#settle()));
    }
  }

  /** @param {Value[]} values */
  show(values) {
    if (this.#addressShown !== addressAsked) this.letGo();
    this.#addressShown = addressAsked;
    const control = document.activeElement;
    const focused = [...this.#items.values()].find((item) => item.contains(control));
    this.#keys = values.map(this.#keyOf);
    values.forEach((value, at) => {
      const key = this.#keys[at];
      if (!this.#items.has(key)) this.#items.set(key, this.#list.appendChild(this.#make(value)));
      this.#items.get(key)?.fill(value);
    });
    const present = new Set(this.#keys);
    for (const [key, item] of this.#items) item.classList.toggle("gone", (item.inert = !present.has(key)));
    const nextInLine = focused && control?.closest("[inert], [hidden]") ? this.#releaseFocusOf(focused) : null;
    this.#settle();
    this.#isLetGo = false;
    nextInLine?.focus({ preventScroll: true });
  }

  /**
   * Returns what takes the focus from a control that has gone: its item, or the nearest that is left.
   * That is no button, so that a further Enter does nothing.
   * @param {HTMLElement} focused The item.
   */
  #releaseFocusOf(focused) {
    /** @type {HTMLElement} */ (document.activeElement).blur();
    const items = /** @type {HTMLElement[]} */ ([...this.#list.children]);
    const nearest = items.slice(items.indexOf(focused)).find((item) => !item.inert) ?? items.findLast((item) => !item.inert);
    if (nearest && nearest.tabIndex < 0) nearest.tabIndex = -1;
    return nearest ?? document.querySelector("main");
  }

  /** The next `show` is of what the user asked for, so it takes effect even under the pointer. */
  letGo() {
    this.#isLetGo = true;
  }

  clear() {
    this.#list.replaceChildren();
    this.#items.clear();
    this.#keys = [];
  }

  get #held() {
    const pointing = matchMedia("(hover: hover)").matches && this.#list.matches(":hover");
    return pointing || this.#list.querySelector(":focus-visible") !== null;
  }

  /** Drops those who have gone, and slides the others to their places. */
  #settle() {
    const items = this.#keys.flatMap((key) => this.#items.get(key) ?? []);
    const inOrder = items.length === this.#items.size && items.every((item, at) => item === this.#list.children[at]);
    if (inOrder || (this.#held && !this.#isLetGo)) return;
    const sliding = !this.slides || stillness.matches || items.length > MAX_SLIDING ? [] : items;
    const before = sliding.map(placeOf);
    for (const gone of this.#list.querySelectorAll(":scope > .gone")) gone.remove();
    this.#items = new Map(this.#keys.map((key, at) => [key, items[at]]));
    let next = this.#list.firstElementChild;
    for (const item of items) {
      if (item === next) next = next.nextElementSibling;
      else this.#list.insertBefore(item, next);
    }
    sliding.map(placeOf).forEach(([left, top], at) => {
      const [across, down] = [before[at][0] - left, before[at][1] - top];
      if (across || down) items[at].animate({ translate: [`${across}px ${down}px`, "0 0"] }, SLIDE);
    });
  }
}

/**
 * New rows come in at the top at once. If the pointer is on a row's `.actions`, the page scrolls so that they stay under it.
 * @template Value
 * @extends {LiveList<Value>}
 */
export class LiveLog extends LiveList {
  #rows;
  slides = false;

  /**
   * @param {HTMLElement} rows
   * @param {(first: Value) => Item<Value>} make
   * @param {(value: Value) => string} [keyOf]
   */
  constructor(rows, make, keyOf) {
    super(rows, make, keyOf);
    this.#rows = rows;
  }

  /** @param {Value[]} values */
  show(values) {
    const aimedAt = matchMedia("(hover: hover)").matches ? this.#rows.querySelector(".actions:hover")?.parentElement : null;
    const before = aimedAt?.getBoundingClientRect().top ?? 0;
    this.letGo();
    super.show(values);
    const shift = aimedAt?.isConnected ? aimedAt.getBoundingClientRect().top - before : 0;
    const page = this.#rows.parentElement;
    if (!shift || !page) return;
    page.style.minHeight = `${innerHeight + shift - page.getBoundingClientRect().top}px`; // A short page has no room to scroll.
    scrollBy(0, shift);
  }
}

/** @param {any} value */
const idOf = (value) => value.id;

/** @param {HTMLElement} item */
const placeOf = (item) => [item.offsetLeft, item.offsetTop];
