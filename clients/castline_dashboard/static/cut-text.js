// Lets any text that is cut short be read in full: by resting the pointer on it, touching it, or moving the focus to it.

import { h, setText } from "./dom.js";

const MAY_BE_CUT = ".named, .name, .seen, .appearances, .quiet, bdi";
const GAP_PIXELS = 6;

// A screen reader is given the whole text anyway.
const bubble = h("p.whole-text", { popover: "manual", "aria-hidden": "true" });

/** @param {Element} element */
const isCut = (element) => element.scrollWidth > element.clientWidth || element.scrollHeight > element.clientHeight + 2;

/** @param {Element[]} candidates */
function showWhole(candidates) {
  const cut = candidates.filter(isCut);
  bubble.togglePopover(cut.length > 0);
  setText(bubble, cut.map((element) => element.textContent).join("\n"));
  if (!cut.length) return;
  const { left, top, bottom } = cut[0].getBoundingClientRect();
  const [width, height] = [bubble.offsetWidth + GAP_PIXELS, bubble.offsetHeight + GAP_PIXELS];
  bubble.style.left = `${Math.max(GAP_PIXELS, Math.min(left, document.documentElement.clientWidth - width))}px`;
  bubble.style.top = `${bottom + height < innerHeight ? bottom + GAP_PIXELS : top - height}px`;
}

/** @param {EventTarget | null} target */
const textAt = (target) => (target instanceof Element ? target.closest(MAY_BE_CUT) : null);

export function revealCutText() {
  const hide = () => showWhole([]);
  document.body.append(bubble);
  addEventListener("pointerover", ({ target, pointerType }) => {
    const text = textAt(target);
    if (pointerType !== "mouse") showWhole(text ? [text] : []);
    else if (text instanceof HTMLElement && isCut(text)) text.title = text.textContent ?? "";
  });
  addEventListener("focusin", ({ target }) => {
    if (!(target instanceof Element) || !target.matches(":is(a, button, summary):focus-visible")) return;
    // By the next frame the browser has scrolled to it.
    requestAnimationFrame(() => showWhole([...(target.matches(MAY_BE_CUT) ? [target] : []), ...target.querySelectorAll(MAY_BE_CUT)]));
  });
  for (const event of ["keydown", "wheel", "touchmove", "hashchange"]) addEventListener(event, hide, { passive: true });
  addEventListener("pointerdown", ({ pointerType }) => pointerType === "mouse" && hide());
}
