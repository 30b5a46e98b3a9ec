// A list that is updated in place, and keeps its order while the pointer or the focus is in it.
// @ts-nocheck

const SLIDE = { duration: 450, easing: "cubic-bezier(0.2, 0, 0, 1)" };
const MAX_SLIDING = 200;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export class LiveList {
  #list;
  #make;
  #keyOf;
  #items = new Map();
  #keys = [];
  #isLetGo = false;

  /** `make(value)` gives an element whose `fill(value)` writes a value into it. */
  constructor(list, make, keyOf = (value) => value.id) {
    [this.#list, this.#make, this.#keyOf] = [list, make, keyOf];
    for (const leaving of ["pointerleave", "focusout"]) {
      list.addEventListener(leaving, () => requestAnimationFrame(() => this.#settle()));
    }
  }

  show(values) {
    this.#keys = values.map(this.#keyOf);
    values.forEach((value, at) => {
      const key = this.#keys[at];
      if (!this.#items.has(key)) this.#items.set(key, this.#list.appendChild(this.#make(value)));
      this.#items.get(key).fill(value);
    });
    const present = new Set(this.#keys);
    for (const [key, item] of this.#items) item.classList.toggle("gone", (item.inert = !present.has(key)));
    this.#settle();
    this.#isLetGo = false;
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
    const items = this.#keys.map((key) => this.#items.get(key));
    const inOrder = items.length === this.#items.size && items.every((item, at) => item === this.#list.children[at]);
    if (inOrder || (this.#held && !this.#isLetGo)) return;
    const sliding = stillness.matches || items.length > MAX_SLIDING ? [] : items;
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

const placeOf = (item) => [item.offsetLeft, item.offsetTop];
