// A list of people that is updated in place, and keeps its order while the pointer is on it.

const SLIDE = { duration: 450, easing: "cubic-bezier(0.2, 0, 0, 1)" };
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export class PersonList {
  #list;
  #template;
  #fill;
  #onHold;
  #items = new Map();
  #people = [];
  #held = false;

  /** `fill(item, person, people)` writes a person into a copy of `template`. */
  constructor(list, template, fill, onHold = () => {}) {
    [this.#list, this.#template, this.#fill, this.#onHold] = [list, template, fill, onHold];
  }

  holdUnderPointer() {
    this.#list.addEventListener("pointerenter", () => this.#hold(true));
    this.#list.addEventListener("pointerleave", () => this.#hold(false));
  }

  show(people) {
    this.#people = people;
    for (const person of people) {
      if (!this.#items.has(person.id)) this.#add(person.id);
      this.#fill(this.#items.get(person.id), person, people);
    }
    const present = new Set(people.map((person) => person.id));
    for (const [id, item] of this.#items) item.classList.toggle("gone", !present.has(id));
    if (!this.#held) this.#settle();
  }

  clear() {
    this.#list.replaceChildren();
    this.#items.clear();
    this.#people = [];
  }

  #add(id) {
    const item = this.#template.content.firstElementChild.cloneNode(true);
    item.dataset.person = id;
    this.#items.set(id, item);
    this.#list.append(item);
  }

  #hold(held) {
    this.#held = held;
    this.#onHold(held);
    if (!held) this.#settle();
  }

  /** Drops those who have gone, and slides the others to their places. */
  #settle() {
    const items = this.#people.map((person) => this.#items.get(person.id));
    const inOrder = items.length === this.#items.size && items.every((item, at) => item === this.#list.children[at]);
    if (inOrder) return;
    const before = items.map(placeOf);
    this.#items = new Map(items.map((item) => [item.dataset.person, item]));
    this.#list.replaceChildren(...items);
    if (stillness.matches) return;
    items.map(placeOf).forEach(([left, top], at) => {
      const [across, down] = [before[at][0] - left, before[at][1] - top];
      if (across || down) items[at].animate({ translate: [`${across}px ${down}px`, "0 0"] }, SLIDE);
    });
  }
}

const placeOf = (item) => [item.offsetLeft, item.offsetTop];
