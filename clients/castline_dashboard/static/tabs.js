// The two rows of tabs: the pages about all casts, and those of one cast.

import { named } from "./bidi.js";
import { byId, h, redraw } from "./dom.js";

/** @typedef {[label: string, href: string, isCurrent: boolean]} Tab */

const [siteRow, castRow] = ["tabs", "cast-tabs"].map(byId);

/** @param {Tab[]} tabs */
const anchors = (tabs) => tabs.map(([label, href, isCurrent]) => h("a", { href, "aria-current": isCurrent ? "page" : "false" }, label));

/**
 * @param {Tab[]} ofSite
 * @param {Tab[]} ofCast
 */
export function showTabs(ofSite, ofCast, cast = "") {
  redraw(siteRow, ofSite, () => anchors(ofSite));
  redraw(castRow, ofCast, () => [named(cast, "span.name"), ...anchors(ofCast)]);
  castRow.hidden = !ofCast.length;
}
