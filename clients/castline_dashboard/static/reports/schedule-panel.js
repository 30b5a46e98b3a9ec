// The form in which a schedule is uploaded, and what became of it.

import { fetchAnswer, inWords, withQuery } from "../api.js";
import { isolated, withNamesIsolated } from "../bidi.js";
import { h, setText } from "../dom.js";
import { counted, moment } from "../text.js";

/** @import { ScheduleReceipt, TakenChannel } from "../models" */

/**
 * @param {() => string} zoneOfReport It is for times that the file gives without an offset.
 * @param {() => void} onTaken
 */
export function schedulePanel(zoneOfReport, onTaken) {
  const file = h("input", { type: "file", required: true, accept: ".xml,.xmltv,.csv,.tsv,.txt,.gz" });
  const channel = h("input", { maxLength: 200, placeholder: "Optional" });
  const [submit, receipt, zoneName] = [h("button.primary", "Upload"), h("div.receipt", { "aria-live": "polite" }), h("span")];
  const purpose = h(
    "p.muted",
    "A schedule says which programme was on, and can list advert breaks. Give an XMLTV file, or a CSV file with the columns channel, start, end and title. ",
    "A corrected one corrects past reports. Times without an offset are taken to be in the report’s time zone, ",
    zoneName,
    ".",
  );
  const fields = h("div.fields", h("label.field", "Schedule file", file), h("label.field", "Stream, for a file of one channel", channel), submit);
  const element = h("form.panel.schedule.write.all-casts", h("h2", "Schedule"), purpose, fields, receipt);

  element.onsubmit = async (event) => {
    event.preventDefault();
    const [zone, [chosen]] = [zoneOfReport(), Array.from(file.files ?? [])];
    submit.disabled = true;
    receipt.replaceChildren(h("p.muted", "Uploading…"));
    try {
      const answer = await fetchAnswer(withQuery("/v1/schedule", { zone, channel: channel.value.trim() || null }), { method: "POST", body: chosen });
      receipt.replaceChildren(...worded(await answer.json(), zone));
      onTaken();
    } catch (error) {
      receipt.replaceChildren(h("p.fault", `${isolated(chosen.name)}: ${inWords(error)}`));
    }
    submit.disabled = false;
    // A browser will not send a file that has changed since it was chosen.
    const given = channel.value;
    element.reset();
    channel.value = given;
  };
  return { element, refresh: () => setText(zoneName, zoneOfReport()) };
}

/**
 * @param {ScheduleReceipt} receipt
 * @param {string} zone
 */
function worded({ channels, left_out, left_out_total, notes, pending }, zone) {
  /** @param {"programmes" | "breaks"} kind */
  const total = (kind) => channels.reduce((sum, each) => sum + each[kind], 0);
  const taken = `Took ${entries(total("programmes"), total("breaks"))} for ${counted(channels.length, "channel")}.`;
  const someOf = left_out.length < left_out_total ? ` Here are the first ${left_out.length.toLocaleString("en")}.` : "";
  const waitingLast = channels.toSorted((a, b) => Number(b.has_stream) - Number(a.has_stream));
  return [
    h("p", h("strong", taken), pending && " Reports will have them shortly."),
    h("ul.faults", { tabIndex: 0, "aria-label": "Taken" }, waitingLast.map((each) => takenLine(each, zone))),
    ...notes.map((note) => h("p.note", withNamesIsolated(note))),
    h("p", h("strong", left_out_total ? `Left out ${counted(left_out_total, "entry", "entries")}.` : "Nothing was left out."), someOf),
    h("ul.faults", { tabIndex: 0, "aria-label": "Left out", hidden: !left_out_total }, left_out.map(({ line, reason }) => h("li", h("span", h("strong", `Line ${line}`), `: ${withNamesIsolated(reason)}`)))),
  ];
}

/** @type {(programmes: number, breaks: number) => string} */
const entries = (programmes, breaks) => `${counted(programmes, "programme")} and ${counted(breaks, "break")}`;

/**
 * @param {TakenChannel} taken
 * @param {string} zone
 */
function takenLine({ channel, has_stream, programmes, breaks, covers }, zone) {
  const when = covers.length ? `, from ${moment(covers[0][0], zone)} to ${moment(covers[covers.length - 1][1], zone)}` : "";
  return h("li", h("span", h("bdi", channel), `: ${entries(programmes, breaks)}${when}. `, !has_stream && h("strong", "No stream has this name yet.")));
}
