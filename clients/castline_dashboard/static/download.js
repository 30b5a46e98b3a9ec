// A link to a file that is worked out at the click, so that it is always of what the page's fields say.

import { fetchAnswer, inWords } from "./api.js";
import { toast } from "./dialogs.js";
import { h } from "./dom.js";
import { wallTime } from "./range/zones.js";
import { duration, isUnixTime } from "./text.js";

/** @import { RangePicker } from "./range/picker.js" */

const SAVING_MS = 60_000;

/**
 * @param {string} label
 * @param {RangePicker} picker Nothing is downloaded while its fields are wrong.
 * @param {() => { url: string, name?: string }} file Without a `name`, it has the one that the gateway gives it.
 */
export function downloadLink(label, picker, file) {
  const anchor = h("a.button", { href: "#", download: "" }, label);
  // For "Save link as" and "Copy link", which make no click.
  anchor.onpointerenter = anchor.onfocus = () => {
    const { url, name = "" } = file();
    Object.assign(anchor, { href: url, download: name });
  };
  anchor.onclick = async (event) => {
    event.preventDefault();
    if (!picker.finish()) return toast("Nothing was downloaded. Correct the time range first.", { kind: ".fault" });
    anchor.ariaBusy = "true";
    await save(file()).catch((error) => toast(`Nothing was downloaded. ${inWords(error)}`, { kind: ".fault" }));
    anchor.ariaBusy = "false";
  };
  return anchor;
}

/**
 * The page fetches it, since a browser would not say why a link was refused.
 * @param {{ url: string, name?: string }} file
 */
async function save({ url, name }) {
  const answer = await fetchAnswer(url);
  const href = URL.createObjectURL(await answer.blob());
  h("a", { href, download: name ?? nameIn(answer.headers.get("Content-Disposition") ?? "") }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

/** @param {string} disposition */
function nameIn(disposition) {
  const encoded = /filename\*=utf-8''([^;]+)/i.exec(disposition)?.[1];
  return encoded ? decodeURIComponent(encoded) : (/filename="?([^";]+)/i.exec(disposition)?.[1] ?? "");
}

/**
 * For a file's name: "0m55s to 1m40s", "from 2026-03-01T180000 Europe-Paris" or "all time".
 * @param {RangePicker} picker
 */
export function rangeInName({ range: { start, end }, zone }) {
  if (start === null && end === null) return "all time";
  const isDated = isUnixTime(end ?? start ?? 0);
  /** @param {number} time */
  const named = (time) => (isDated ? wallTime(time, zone).replaceAll(":", "") : `${duration(time).replace(/:(\d+)$/, "m$1s").replace(":", "h")}`);
  const words = [start !== null && `${end === null ? "from " : ""}${named(start)}`, end !== null && `to ${named(end)}`, isDated && zone.replaceAll("/", "-")];
  return words.filter(Boolean).join(" ");
}
