const SECOND = 1000;
const HEAD_START = 15 * 60 * SECOND;

/** A repository's time, in GitHub's whole seconds. It starts 15 minutes ago and moves only when something happens. */
export class Clock {
  #time = 0;
  #frozen = false;

  constructor() {
    this.set(Date.now() - HEAD_START);
  }

  /** The date of the last action. */
  get now(): string {
    return new Date(this.#time).toISOString().replace('.000', '');
  }

  /** Dates an action. */
  tick(): string {
    if (!this.#frozen) this.advance(1);
    return this.now;
  }

  set(time: Date | string | number) {
    this.#time = Math.floor(new Date(time).getTime() / SECOND) * SECOND;
  }

  advance(seconds: number) {
    this.#time += seconds * SECOND;
  }

  /** Dates all that the synchronous `actions` do in the same second. */
  atOnce<T>(actions: () => T): T {
    const wasFrozen = this.#frozen;
    this.tick();
    this.#frozen = true;
    try {
      return actions();
    } finally {
      this.#frozen = wasFrozen;
    }
  }
}
