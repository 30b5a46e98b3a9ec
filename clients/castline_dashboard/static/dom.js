// Builds elements. Every string becomes a text node, so nothing that a user wrote is read as HTML.

/**
 * `h("a.card.wide", { href }, child, "text")`. Names with a dash are attributes, and all others are properties.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} selector
 * @param {...unknown} rest
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(/** @type {Tag} */ (tag));
  element.classList.add(...classes);
  const properties = /** @type {object} */ (rest[0]?.constructor === Object ? rest.shift() : {});
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else Object.assign(element, { [name]: value });
  }
  element.append(...childrenIn(rest));
  return element;
}

/**
 * Lists are unpacked, and what is empty or false is left out.
 * @param {unknown[]} content
 */
const childrenIn = (content) => /** @type {(Node | string)[]} */ (content.flat().filter(Boolean));

/**
 * One of the elements that index.html has.
 * @param {string} id
 */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(label: unknown, onclick: (event: MouseEvent) => unknown, kind?: string) => HTMLButtonElement} */
export const button = (label, onclick, kind = "") => h(/** @type {"button"} */ (`button${kind}`), { type: "button", onclick }, label);

/**
 * Leaves unchanged text alone, so that a selection survives and a screen reader does not repeat it.
 * @type {(element: Element, text: string) => void}
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const drawnFacts = new WeakMap();

/**
 * Builds an element's content again only when `facts` have changed, and keeps the focus in its place.
 * @type {(element: Element, facts: unknown, build: () => unknown) => void}
 */
export function redraw(element, facts, build) {
  const drawn = JSON.stringify(facts);
  if (drawnFacts.get(element) === drawn) return;
  const controls = () => /** @type {HTMLElement[]} */ ([...element.querySelectorAll("a, button")]);
  const focused = controls().findIndex((control) => control === document.activeElement);
  element.replaceChildren(...childrenIn([build()]));
  drawnFacts.set(element, drawn);
  if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus({ preventScroll: true });
}

/** An empty state. Its `show(title, text)` hides it when there is no title. */
export function notice() {
  const [title, text] = [h("h2"), h("p")];
  const element = h("section.notice", { hidden: true }, h("span.face"), title, text);
  /** @param {string | false} heading */
  const show = (heading, body = "") => {
    element.hidden = !heading;
    setText(title, heading || "");
    setText(text, body);
  };
  return Object.assign(element, { show });
}

/** @type {(title: string, ...content: unknown[]) => HTMLElement} */
export const section = (title, ...content) => h("section.block", h("h2", title), ...content);
