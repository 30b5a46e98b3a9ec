// Who is at the page, and the corrections that they send.
// @ts-nocheck

import { castApi, request } from "./api.js";
import { askText, confirmed, toast } from "./dialogs.js";
import { button, setText } from "./dom.js";
import { isFromBeforeReset } from "./text.js";

export const PENDING = "Saved, but not complete yet. Castline will finish it by itself.";

const badge = document.getElementById("analyst");
let session = null;

export const wakeUp = () => dispatchEvent(new Event("castline:wake"));

export async function refreshSession() {
  session = await request("GET", "/v1/session");
  document.body.dataset.role = session.role;
  document.body.dataset.casts = session.casts ? "some" : "all";
  badge.hidden = false;
  setText(badge, session.tokens ? `Sign out ${session.name}` : localStorage.analyst || "Your name");
}

export function endSession() {
  session = null;
  badge.hidden = true;
}

export const hasSession = () => session !== null;

/** @returns {string[] | null} The only casts that the token is for, or null for all. */
export const castsOfToken = () => session?.casts ?? null;

export const signature = () => localStorage.analyst || null;

badge.onclick = async () => {
  if (session.tokens) await request("DELETE", "/v1/session");
  else {
    const name = await askText("Sign your corrections", "Your name, for the trail", localStorage.analyst ?? "");
    if (name !== null) localStorage.analyst = name;
  }
  endSession();
  wakeUp();
};

/** Shows what went wrong, if anything does, and then resolves to null. */
export function attempt(work) {
  return work.catch((error) => {
    toast(error.code ? error.message : "Castline did not answer. Look at the trail before you try again.", {
      kind: ".fault",
    });
    return null;
  });
}

/** Sends a correction, and says `done` with a way to undo it. Resolves to its entry in the trail, or to null. */
export async function correct(cast, correction, done) {
  const send = (more) => castApi(cast).post("corrections", { ...correction, ...more, by: signature() });
  const askFirst = async (error) => {
    if (error.code !== "confirm") throw error;
    return (await confirmed("Merge these two?", error.message, "Merge anyway")) ? send({ force: true }) : null;
  };
  const entry = await attempt(send().catch(askFirst));
  wakeUp();
  if (entry) confirmSent(cast, entry, done);
  return entry;
}

export function confirmSent(cast, entry, done) {
  if (entry.seq) toast(done, { action: canUndo(entry) ? undoButton(cast, entry) : undefined });
  else toast(PENDING);
}

export const canUndo = (entry) =>
  !entry.refused && !entry.undone && !["undo", "erase"].includes(entry.action) && !isFromBeforeReset(entry.person);

export const undoButton = (cast, { id }) =>
  button("Undo", () => correct(cast, { action: "undo", correction: id }, "Undone."), ".write");
