/** Runs the jobs of each key one after another, and those of different keys side by side. */
export class Lanes {
  readonly #tails = new Map<string, Promise<unknown>>();

  run(key: string, job: () => Promise<void>): Promise<void> {
    const result = this.#tails.get(key)?.then(job) ?? job();
    // The caller hears of a failure through `result`; the lane only needs to move on.
    const tail = Promise.allSettled([result]).then(() => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
    });
    this.#tails.set(key, tail);
    return result;
  }
}
