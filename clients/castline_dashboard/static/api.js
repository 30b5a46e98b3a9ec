// The gateway's HTTP API, as far as the page uses it.

const TIMEOUT_MS = 8000;
export const MAX_PAGE = 5000;

const castPath = (cast) => `/v1/casts/${encodeURIComponent(cast)}`;

async function get(path, query = {}) {
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return body;
}

export const getCasts = () => get("/v1/casts");

export const getPeople = (cast, query) => get(`${castPath(cast)}/people`, query);

/** Calls back whenever the followed cast moves on from the snapshot on show. */
export class Follower {
  #onChange;
  #cast = null;
  #source = null;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  follow({ cast, epoch, seq }) {
    if (cast === this.#cast) return;
    this.stop();
    this.#cast = cast;
    this.#source = new EventSource(`${castPath(cast)}/events?${new URLSearchParams({ epoch, after: seq })}`);
    this.#source.addEventListener("message", this.#onChange);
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
