// One alert, as the bar and the list of all alerts show it.

import { attempt } from "../analyst.js";
import { isolated, named } from "../bidi.js";
import { directoryPost } from "../directory/api.js";
import { channelName, labelOf } from "../directory/views.js";
import { button, h, redraw, setText } from "../dom.js";
import { face } from "../faces.js";
import { showTime } from "../player/player.js";
import { personReel } from "../player/reel.js";
import { identityLink } from "../routes.js";
import { signature } from "../session.js";
import { howSure, moment } from "../text.js";
import { wakeUp } from "../wake.js";

/** @import { Alert } from "../models" */

const SLACK_SECONDS = 1;

/**
 * Whether it calls for attention now.
 * @param {Alert} alert
 */
export const isUrgent = (alert) => !alert.late && !alert.retracted && alert.acknowledged_at === null;

/** @param {Alert[]} alerts */
export async function acknowledge(alerts) {
  if (alerts.length) await directoryPost("alerts/acknowledge", { alerts: alerts.map(({ id }) => id), by: signature() });
  wakeUp();
}

/** @param {Alert} alert */
function showMoment({ cast, stream, person, start }) {
  if (person) showTime(personReel(cast, person, { stream }), start, SLACK_SECONDS);
}

/** @param {Alert} first */
export function alertCard(first) {
  const [picture, name, where, when] = [face(), named("", "span.name"), h("span.seen"), h("span.seen")];
  const [opener, link] = [h("button.opener", { type: "button", title: "Show this moment" }, picture), h("a.words", name, " ", where, " ", when)];
  const chip = h("div.chip", opener, link);
  const [marks, reader] = [h("span.marks"), h("span.muted.reader")];
  const read = button("Acknowledge", () => attempt(acknowledge([first])), ".write");
  const element = h("li.alert", chip, " ", marks, " ", reader, read);
  /** @param {Alert} alert */
  const fill = (alert) => {
    const [label, readAt] = [labelOf({ id: alert.identity, name: alert.name }), alert.acknowledged_at];
    element.classList.toggle("urgent", isUrgent(alert));
    chip.classList.toggle("still", alert.still);
    link.href = identityLink(alert.identity);
    picture.show(alert.thumbnail);
    picture.classList.toggle("plays", alert.person !== null);
    opener.disabled = alert.person === null;
    opener.ariaLabel = `Show ${label} on ${channelName(alert)}`;
    opener.onclick = () => showMoment(alert);
    name.show(label);
    setText(where, channelName(alert));
    setText(when, `${moment(alert.start)} · ${howSure(alert.confidence)}`);
    redraw(marks, [alert.late, alert.still, alert.retracted], () => [
      alert.late && h("span.mark.late", { title: "It is about old footage, so it rang nobody." }, "Late"),
      alert.still && h("span.mark", { title: "It was a photograph, a poster or a graphic of them." }, "Still"),
      alert.retracted && h("span.mark", { title: "The face has since been given to someone else." }, "Retracted"),
    ]);
    setText(reader, readAt === null ? "" : `Acknowledged by ${isolated(alert.acknowledged_by ?? "")}, ${moment(readAt)}`);
    read.hidden = readAt !== null;
    read.ariaLabel = `Acknowledge ${label} on ${channelName(alert)}`;
  };
  return Object.assign(element, { fill });
}
