// The tab's title: how many alerts are unread, and where the page is.

import { isolated } from "./bidi.js";

let place = "";
let unread = 0;

function show() {
  document.title = `${unread ? `(${unread}) ` : ""}${place ? `${place} · ` : ""}Castline`;
}

/** @param {string} name */
export function setPlaceInTitle(name) {
  place = isolated(name);
  show();
}

/** @param {number} count */
export function setUnreadInTitle(count) {
  unread = count;
  show();
}
