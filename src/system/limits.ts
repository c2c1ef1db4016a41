import { HeadlockError } from '../core/errors.ts';
import { formatDuration } from '../core/time.ts';

export interface Limits {
  /** Files and folders in one snapshot. */
  readonly files: number;
  readonly bytes: number;
  readonly depth: number;
  /** For each copy, and for each run. */
  readonly timeMs: number;
  /** Standard output and standard error of one run, together. */
  readonly outputBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  files: 250_000,
  bytes: 2 * 1024 ** 3,
  depth: 64,
  timeMs: 120_000,
  outputBytes: 16 * 1024 ** 2,
};

/** Input that the sandbox will not copy. Its message never names or quotes anything in the input. */
export class RefusedInput extends HeadlockError {
  override readonly name: string = 'RefusedInput';
  readonly code: string;

  constructor(code: string, message: string, next: string) {
    super(message, next);
    this.code = code;
  }
}

/** Counts one snapshot against the limits, and refuses it as soon as it exceeds one. */
export class Budget {
  files = 0;
  bytes = 0;
  readonly #limits: Limits;
  readonly #deadline: number;

  constructor(limits: Limits) {
    this.#limits = limits;
    this.#deadline = Date.now() + limits.timeMs;
  }

  addEntry(depth: number): void {
    if (++this.files > this.#limits.files) throw overBudget('files', `${this.#limits.files} files and folders`);
    if (depth > this.#limits.depth) throw overBudget('depth', `${this.#limits.depth} levels of folders`);
    this.remainingMs();
  }

  addBytes(count: number): void {
    this.bytes += count;
    if (this.bytes > this.#limits.bytes) throw overBudget('bytes', `${this.#limits.bytes} bytes`);
  }

  remainingMs(): number {
    const remaining = this.#deadline - Date.now();
    if (remaining <= 0) throw this.outOfTime();
    return remaining;
  }

  outOfTime(): RefusedInput {
    return overBudget('time', `${formatDuration(this.#limits.timeMs)} to copy`);
  }
}

export function overBudget(limit: 'files' | 'bytes' | 'depth' | 'time', amount: string): RefusedInput {
  return new RefusedInput(
    `over-${limit}`,
    `The input is over the limit of ${amount}.`,
    `Narrow the input, or raise limits.${limit}.`,
  );
}
