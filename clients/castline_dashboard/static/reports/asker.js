// Asks the gateway a costly question no more often than it must.

import { fetchAnswer } from "../api.js";

const LEAST_FRESH_MS = 4000;
const REST_PER_WORK = 20;

/** @template Answer */
export class Asker {
  /** @type {{ key: string, answer: Promise<Answer>, staleAt: number, cancel: AbortController } | null} */
  #last = null;

  /**
   * The last answer for this `key`, while it is on its way or fresh. Another key cancels it.
   * @param {string} url
   * @param {string} key For a question whose URL moves with the clock.
   */
  get(url, key = url) {
    if (this.#last?.key === key && performance.now() < this.#last.staleAt) return this.#last.answer;
    this.forget();
    const [began, cancel] = [performance.now(), new AbortController()];
    const answer = fetchAnswer(url, { signal: cancel.signal })
      .then((response) => /** @type {Promise<Answer>} */ (response.json()))
      .finally(() => (asked.staleAt = performance.now() + Math.max(LEAST_FRESH_MS, REST_PER_WORK * (performance.now() - began))));
    const asked = (this.#last = { key, answer, staleAt: Infinity, cancel });
    return answer;
  }

  forget() {
    this.#last?.cancel.abort();
    this.#last = null;
  }
}

/** @param {unknown} error */
export const wasCancelled = (error) => error instanceof DOMException && error.name === "AbortError";
