// One appearance in a grid. A press on it shows the moment.

import { h, setText } from "./dom.js";
import { face } from "./faces.js";
import { showAppearance } from "./player/player.js";
import { markWhileShown } from "./player/playhead.js";
import { SURE, howSure, moment, preciseDuration } from "./text.js";

/** @import { ShownAppearance } from "./models" */
/** @import { Reel } from "./player/reel.js" */

/**
 * @param {ShownAppearance} first
 * @param {() => Reel} reel That of the grid as it is filtered now.
 * @param {...HTMLElement} extras What its page adds, which a press on does not show the moment.
 */
export function appearanceTile(first, reel, ...extras) {
  let latest = first;
  const [portrait, kind, when, length, sureness] = [face(), h("span.tally.off"), h("span.name"), h("span.seen"), h("span.seen.confidence")];
  const onclick = () => showAppearance(reel(), latest);
  const opener = h("button.opener", { type: "button", onclick }, portrait, kind, " ", when, " ", length, " ", sureness);
  const element = h("li.appearance", opener, " ", extras);
  markWhileShown(opener, first);
  /** @param {ShownAppearance} appearance */
  const fill = (appearance) => {
    const { thumbnail, start, end, still, confidence, clip, zone, seconds = end - start } = (latest = appearance);
    element.classList.toggle("still", still);
    element.classList.toggle("doubtful", confidence !== null && confidence < SURE);
    portrait.classList.toggle("plays", clip !== null);
    portrait.show(thumbnail);
    opener.title = clip ? "Play this moment" : "Show this moment";
    setText(kind, still ? "Still" : "");
    setText(when, moment(start, zone));
    setText(length, preciseDuration(seconds));
    setText(sureness, confidence === null ? "" : howSure(confidence));
  };
  return Object.assign(element, { fill });
}
