// Every alert, read or not, the latest first.

import { keepInAddress } from "../address.js";
import { alertCard } from "../alerts/card.js";
import { chime, isMuted, setMuted } from "../alerts/chime.js";
import { directoryGet } from "../directory/api.js";
import { h, notice } from "../dom.js";
import { LiveList } from "../list.js";
import { Pager } from "../pager.js";

/** @import { Alerts } from "../models" */

const PAGE = 20;

export function alertsPage() {
  const [rows, empty] = [h("ol.rows.alert-list"), notice()];
  const list = new LiveList(rows, alertCard);
  const pager = new Pager(PAGE, list);
  const unread = h("input", { type: "checkbox", onchange: pager.startOver });
  const followAddress = keepInAddress({ unread }, pager.startOver);
  const sound = h("input", { type: "checkbox", checked: !isMuted() });
  sound.onchange = () => {
    setMuted(!sound.checked);
    chime();
  };
  const toolbar = h("div.toolbar.spaced", h("label.check", unread, "Only unread"), h("label.check", sound, "Sound in this browser"));
  return {
    element: h("div", h("div.heading", h("h1", "Alerts")), toolbar, rows, pager.element, empty),
    async refresh() {
      followAddress();
      /** @type {Alerts} */
      const page = await pager.load((paging) => directoryGet("alerts", { unread: unread.checked || null, ...paging }));
      list.show(page.alerts);
      const title = unread.checked ? "No unread alerts" : "No alerts yet";
      empty.show(!page.total && title, "One is raised whenever someone who is watched comes on air, on any channel.");
    },
  };
}
