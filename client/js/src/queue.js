/** Runs a few tasks at a time, the smallest first. */
export class Queue {
  /** @type {{size: number, start: () => Promise<void>}[]} */
  #waiting = [];
  #free;

  /** @param {number} places */
  constructor(places) {
    this.#free = places;
  }

  /**
   * @template T
   * @param {number} size
   * @param {() => Promise<T>} task
   * @returns {Promise<T>}
   */
  run(size, task) {
    return new Promise((resolve, reject) => {
      const after = this.#waiting.findIndex(other => other.size > size);
      this.#waiting.splice(after < 0 ? this.#waiting.length : after, 0, { size, start: () => task().then(resolve, reject) });
      // Tasks that are added together are all in the queue before the first starts.
      queueMicrotask(() => this.#next());
    });
  }

  async #next() {
    while (this.#free > 0 && this.#waiting.length > 0) {
      this.#free--;
      await this.#waiting.shift()?.start();
      this.#free++;
    }
  }
}
