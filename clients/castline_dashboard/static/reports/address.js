// A report's question, as the page's address holds it: #reports?range=yesterday&zone=Europe/Paris&by=channel.

import { queryOf, rangeAsQuery, rangeInAddress } from "../address.js";
import { withQuery } from "../api.js";
import { BROWSER_ZONE } from "../range/zones.js";
import { siteLink } from "../routes.js";

/**
 * @import { Choice } from "../range/picker.js"
 * @typedef {(typeof LISTS)[number]} ListName
 * @typedef {Choice & { zone: string } & Record<ListName, string[]>} Question
 */

export const LISTS = /** @type {const} */ (["by", "cast", "channel", "identity", "programme", "attribute", "without"]);

/** @param {Partial<Question>} question */
export function reportLink({ preset, from, to, zone = BROWSER_ZONE, ...lists }) {
  return withQuery(siteLink("reports"), { ...rangeAsQuery({ preset, from, to }), zone, ...lists });
}

/** @returns {Question} */
export function questionInAddress() {
  const given = queryOf();
  const lists = /** @type {Record<ListName, string[]>} */ (Object.fromEntries(LISTS.map((name) => [name, [...new Set(given.getAll(name))]])));
  return { ...lists, by: lists.by.length ? lists.by : ["person"], ...rangeInAddress(), zone: given.get("zone") || BROWSER_ZONE };
}
