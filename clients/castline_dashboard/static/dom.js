// Builds elements. Every string becomes a text node, so nothing that a user wrote is read as HTML.
// @ts-nocheck

/**
 * `h("a.card.wide", { href }, child, "text")`. Names with a dash are attributes, and all others are properties.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} selector
 * @param {...unknown} rest
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...rest.flat().filter(Boolean));
  return element;
}

/** @returns {HTMLButtonElement} */
export const button = (label, onclick, kind = "") => h(`button${kind}`, { type: "button", onclick }, label);

/** Leaves unchanged text alone, so that a selection survives and a screen reader does not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Builds an element's content again only when `facts` have changed, and keeps the focus in its place. */
export function redraw(element, facts, build) {
  const drawn = JSON.stringify(facts);
  if (element.drawn === drawn) return;
  const controls = () => Array.from(element.querySelectorAll("a, button"));
  const focused = controls().indexOf(document.activeElement);
  element.replaceChildren(...[build()].flat().filter(Boolean));
  element.drawn = drawn;
  if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus({ preventScroll: true });
}

/**
 * An empty state. Its `show(title, text)` hides it when there is no title.
 * @returns {HTMLElement & { show(title: string | false, text?: string): void }}
 */
export function notice() {
  const [title, text] = [h("h2"), h("p")];
  const element = h("section.notice", { hidden: true }, h("span.face"), title, text);
  element.show = (heading, body = "") => {
    element.hidden = !heading;
    setText(title, heading ?? "");
    setText(text, body);
  };
  return element;
}

export const section = (title, ...content) => h("section.block", h("h2", title), ...content);
