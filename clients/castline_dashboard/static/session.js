// Who is at the page, and their signing out.

import { fetchAnswer, inWords, request } from "./api.js";
import { isolated } from "./bidi.js";
import { askText, toast } from "./dialogs.js";
import { byId, setText } from "./dom.js";

/** @typedef {{ name: string, role: string, tokens: boolean, casts: string[] | null }} Session */

const SIGN_OUT_MS = 8000;

const badge = byId("analyst");
const otherTabs = new BroadcastChannel("castline:signed-out");
/** @type {Session | null} */
let session = null;
/** @type {Promise<Session> | null} The page and the alert bar both ask at the start. */
let asking = null;

/** The only casts that the token is for, or null for all. */
export const castsOfToken = () => session?.casts ?? null;

/** @returns {string | null} The name that corrections are signed with, where there are no tokens. */
export const signature = () => localStorage.analyst || null;

/** Comes before any other question, so that `endSession` knows whether there is anything to clear. */
export async function ensureSession() {
  if (session) return;
  asking ??= request("GET", "/v1/session").finally(() => (asking = null));
  session = await asking;
  document.body.dataset.role = session.role;
  document.body.dataset.casts = session.casts ? "some" : "all";
  showBadge();
}

/** Loads the page afresh, so that nothing of the session is left: no face, dialog, clip, sound or answer on its way. */
export function endSession() {
  if (!session) return;
  session = null;
  document.body.hidden = true;
  location.reload();
}

function showBadge() {
  badge.hidden = false;
  setText(badge, session?.tokens ? `Sign out ${isolated(session.name)}` : (signature() ?? "Your name"));
}

async function signOut() {
  try {
    await fetchAnswer("/v1/session", { method: "DELETE", signal: AbortSignal.timeout(SIGN_OUT_MS) });
  } catch (error) {
    return toast(`Signing out failed, so you are still signed in. ${inWords(error)}`, { kind: ".fault" });
  }
  otherTabs.postMessage(null);
  endSession();
}

async function askName() {
  const name = await askText("Sign your corrections", "Your name, for the trail", signature() ?? "");
  if (name !== null) localStorage.analyst = name;
  showBadge();
}

badge.onclick = () => (session?.tokens ? signOut() : askName());
otherTabs.onmessage = endSession;
