// Keeps the unread alerts above every page and in the tab's title, until someone acknowledges them.

import { attempt } from "../analyst.js";
import { MAX_PAGE } from "../api.js";
import { isolated } from "../bidi.js";
import { directoryGet } from "../directory/api.js";
import { channelName, labelOf } from "../directory/views.js";
import { button, h, setText } from "../dom.js";
import { LiveList } from "../list.js";
import { siteLink } from "../routes.js";
import { endSession, ensureSession } from "../session.js";
import { counted } from "../text.js";
import { setUnreadInTitle } from "../title.js";
import { acknowledge, alertCard, isUrgent } from "./card.js";
import { chime } from "./chime.js";

/** @import { Alert, Alerts } from "../models" */

const PAUSE_MS = 1500;
const FETCHED = 50;
const SHOWN = 12;

/**
 * Never ends. It polls, and does not follow a feed, since a background tab must not hold one of the browser's six
 * connections. Each timer is set after an answer, and such timers are not slowed to one a minute in a background tab.
 * @param {HTMLElement} bar
 */
export async function keepAlertsIn(bar) {
  const show = alertBar(bar);
  let wake = () => {};
  for (const event of ["castline:wake", "visibilitychange", "online"]) addEventListener(event, () => wake());
  for (;;) {
    const woken = new Promise((done) => (wake = () => done(null)));
    await ensureSession().then(() => directoryGet("alerts", { unread: true, limit: FETCHED })).then(show, (error) => {
      // Any other failure leaves the alerts up: they are still unread, for all that is known.
      if (error.code === "unauthorized") endSession();
    });
    await Promise.race([woken, new Promise((done) => setTimeout(done, PAUSE_MS))]);
  }
}

/** @param {HTMLElement} bar */
function alertBar(bar) {
  const [count, cards] = [h("a", { href: siteLink("alerts") }), h("ul")];
  const spoken = h("p.spoken", { "aria-live": "assertive" });
  const list = new LiveList(cards, alertCard);
  /** @type {Set<string>} */
  const rung = new Set();
  let latestSeen = -Infinity;

  /** All that were unread when the bar was last drawn. One that has come since is left for someone to see. */
  async function acknowledgeAll() {
    const upTo = latestSeen;
    /** @type {Alerts} */
    const { alerts } = await directoryGet("alerts", { unread: true, limit: MAX_PAGE });
    await acknowledge(alerts.filter((alert) => alert.at <= upTo));
  }

  /** @param {Alert[]} urgent */
  function ring(urgent) {
    const fresh = urgent.filter(({ id }) => !rung.has(id));
    if (!fresh.length) return;
    for (const { id } of fresh) rung.add(id);
    setText(spoken, fresh.map((alert) => `${isolated(labelOf({ id: alert.identity, name: alert.name }))} came on ${channelName(alert)}.`).join(" "));
    if (!cards.matches(":hover, :focus-within")) cards.scrollTo(0, 0);
    chime();
  }

  const all = button("Acknowledge all", () => attempt(acknowledgeAll()), ".write");
  bar.append(h("header", count, all), cards);
  bar.after(spoken);

  /** @param {Alerts} page */
  return ({ alerts, unread }) => {
    const urgent = alerts.filter(isUrgent);
    const focused = bar.contains(document.activeElement) ? document.activeElement : null;
    list.show([...urgent, ...alerts.filter((alert) => !isUrgent(alert))].slice(0, SHOWN));
    latestSeen = Math.max(...alerts.map((alert) => alert.at));
    setText(count, counted(unread, "unread alert"));
    setUnreadInTitle(unread);
    bar.classList.toggle("urgent", urgent.length > 0);
    [bar.hidden, all.hidden] = [!unread, unread < 2];
    if (!unread) {
      list.clear();
      setText(spoken, "");
    }
    // Not to the next card, as in other lists: there the focus would keep new alerts from coming to the front.
    if (focused && (!focused.isConnected || focused.closest("[inert], [hidden]"))) {
      (unread ? count : document.querySelector("main"))?.focus({ preventScroll: true });
    }
    ring(urgent);
  };
}
