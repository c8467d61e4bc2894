// Keeps something up to date with one request at a time, however fast the evidence changes.

/** The rest between two runs, so that a page in a storm of reports can still be read. */
const REST_MS = 750;

export class Refresher {
  #work;
  #isBehind = false;
  /** @type {AbortController | undefined} */
  #running;

  /** @param {(signal: AbortSignal) => Promise<void>} work It must report its own failures. */
  constructor(work) {
    this.#work = work;
  }

  /** The evidence has changed. A run under way may finish, and one more then catches up. */
  refresh() {
    this.#isBehind = true;
    if (!this.#running) this.#catchUp();
  }

  /** The question has changed, so a run under way is of no use. */
  restart() {
    this.stop();
    this.refresh();
  }

  stop() {
    this.#running?.abort();
    this.#running = undefined;
  }

  async #catchUp() {
    const { signal } = (this.#running = new AbortController());
    while (this.#isBehind) {
      this.#isBehind = false;
      await this.#work(signal);
      await pause(REST_MS);
      if (signal.aborted) return;
    }
    this.#running = undefined;
  }
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
