// The gateway's HTTP API, as far as the page uses it.

import { forAnalysts } from "./text.js";

/** @import { Cast } from "./models" */

const TIMEOUT_MS = 30_000;
const NO_ANSWER = "Castline did not answer.";
export const MAX_PAGE = 5000;

let [unanswered, silentSince] = [0, 0];

/** How long questions have been waiting without an answer to any of them. */
export const silenceMs = () => (unanswered ? performance.now() - silentSince : 0);

export class ApiError extends Error {
  /** @param {{ code: string, message: string }} problem */
  constructor({ code, message }) {
    super(forAnalysts(message).replace(/^./u, (first) => first.toUpperCase()).replace(/(?<![.?])$/, "."));
    this.code = code;
  }
}

/**
 * An array repeats its parameter, and one that is null is left out.
 * @type {(path: string, query?: object) => string}
 */
export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/**
 * A CSV file is sent as it is, and any other body as JSON.
 * @type {(method: string, path: string, body?: object) => Promise<any>}
 */
export async function request(method, path, body) {
  const isFile = body instanceof Blob;
  if (!unanswered++) silentSince = performance.now();
  try {
    const response = await fetchAnswer(path, {
      method,
      body: isFile ? body : JSON.stringify(body),
      headers: { "Content-Type": isFile ? "text/csv" : "application/json" },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return response.status === 204 ? null : await response.json().catch(noAnswer);
  } finally {
    unanswered--;
  }
}

/**
 * For what may take longer than a request is given, such as a clip or a report.
 * @param {string} url
 * @param {RequestInit} [options]
 * @returns {Promise<Response>}
 */
export async function fetchAnswer(url, options) {
  const response = await fetch(url, options).catch(noAnswer);
  silentSince = performance.now();
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  if (error?.message) throw new ApiError(error);
  // Only a proxy, or the HTTP server under the gateway, refuses in another form.
  if (response.status >= 500) noAnswer(new Error(`HTTP ${response.status}`));
  const cause = [400, 413, 414, 431].includes(response.status) ? "as too large" : `with HTTP status ${response.status}`;
  throw new ApiError({ code: "invalid", message: `the request was refused ${cause} before it reached Castline` });
}

/**
 * Keeps the browser's own words, such as "Failed to fetch", from the page.
 * @type {(cause: Error) => never}
 */
function noAnswer(cause) {
  throw cause.name === "AbortError" ? cause : new Error(NO_ANSWER, { cause });
}

/** @param {unknown} error */
export const inWords = (error) => (error instanceof ApiError ? error.message : NO_ANSWER);

/** @param {string} cast */
export function castApi(cast) {
  /** @type {(route: string, query?: object) => string} */
  const url = (route, query) => withQuery(`/v1/casts/${encodeURIComponent(cast)}${route && "/"}${route}`, query);
  return {
    url,
    /** @type {(route?: string, query?: object) => Promise<any>} */
    get: (route = "", query = {}) => request("GET", url(route, query)),
    /** @type {(route: string, body: object) => Promise<any>} */
    post: (route, body) => request("POST", url(route), body),
  };
}

/** Calls back at each update of the followed cast, and when the stream breaks. */
export class Follower {
  #onChange;
  /** @type {string | null} */
  #cast = null;
  /** @type {EventSource | null} */
  #source = null;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** @param {Cast} cast */
  follow({ name, epoch, seq }) {
    if (name === this.#cast) return;
    this.stop();
    this.#cast = name;
    this.#source = new EventSource(castApi(name).url("events", { epoch, after: seq }));
    this.#source.addEventListener("message", () => this.#onChange());
    for (const end of ["resync", "error"]) {
      this.#source.addEventListener(end, () => {
        this.stop();
        this.#onChange();
      });
    }
  }

  stop() {
    this.#source?.close();
    this.#cast = this.#source = null;
  }
}
