// The gateway's HTTP API, as far as the page uses it.
// @ts-nocheck

const TIMEOUT_MS = 30_000;
export const MAX_PAGE = 5000;

export class ApiError extends Error {
  constructor({ code, message }) {
    super(`${message[0].toUpperCase()}${message.slice(1)}.`);
    this.code = code;
  }
}

/** An array repeats its parameter, and one that is null is left out. */
export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** A CSV file is sent as it is, and any other body as JSON. */
export async function request(method, path, body) {
  const isFile = body instanceof Blob;
  const response = await fetch(path, {
    method,
    body: isFile ? body : JSON.stringify(body),
    headers: { "Content-Type": isFile ? "text/csv" : "application/json" },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new ApiError(answer.error);
  return answer;
}

/**
 * For what may take longer than a request is given, such as a clip or a report.
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function fetchAnswer(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new ApiError((await response.json()).error);
  return response;
}

/** @param {unknown} error */
export const inWords = (error) => (error instanceof ApiError ? error.message : "Castline did not answer.");

export function castApi(cast) {
  const url = (route, query) => withQuery(`/v1/casts/${encodeURIComponent(cast)}${route && "/"}${route}`, query);
  return {
    url,
    get: (route = "", query = {}) => request("GET", url(route, query)),
    post: (route, body) => request("POST", url(route), body),
  };
}

/** Calls back at each update of the followed cast, and when the stream breaks. */
export class Follower {
  #onChange;
  #cast = null;
  #source = null;

  constructor(onChange) {
    this.#onChange = onChange;
  }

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
