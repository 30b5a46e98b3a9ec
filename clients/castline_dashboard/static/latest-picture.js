// A feed's latest picture, which is renewed while it is in sight.

import { h, setText } from "./dom.js";
import { moment } from "./text.js";

/** @import { Stream } from "./models" */

const RENEWAL_MS = 5000;

/** Its `fill` is called at each refresh of the page, and a hidden tab has none. */
export function latestPicture() {
  let image = h("img", { alt: "" });
  const caption = h("figcaption");
  const element = h("figure.latest", { hidden: true }, image, caption);
  let [isInSight, isLoading, isFinal, askedAt] = [false, false, false, -Infinity];
  /** @type {Stream | null} */
  let stream = null;

  /** The next is decoded out of sight and then swapped in, so that nothing flickers, and a failure keeps the last. */
  async function renew() {
    if (!stream?.picture || !isInSight || isLoading || isFinal || performance.now() - askedAt < RENEWAL_MS) return;
    const wasLive = stream.live;
    // A page shows an image that it has already, whatever the headers say, unless the address differs.
    const next = h("img", { alt: "", src: `${stream.picture}&at=${Date.now()}` });
    [isLoading, askedAt] = [true, performance.now()];
    const isLoaded = await next.decode().then(() => true, () => false);
    isLoading = false;
    if (!isLoaded || !stream.picture) return;
    image.replaceWith(next);
    [image, isFinal] = [next, !wasLive];
  }

  new IntersectionObserver((entries) => {
    isInSight = entries[entries.length - 1].isIntersecting;
    renew();
  }).observe(element);

  /** @param {Stream} now */
  const fill = (now) => {
    stream = now;
    isFinal &&= !now.live && now.picture !== null;
    element.hidden = !now.picture;
    if (!now.picture) image.removeAttribute("src");
    element.classList.toggle("old", !now.live);
    setText(caption, now.live ? "" : `Old picture, from about ${moment(now.heard_at)}`);
    renew();
  };
  return Object.assign(element, { fill });
}
