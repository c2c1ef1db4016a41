import { type FailureKind, HeadlockError } from '../../core/errors.ts';
import type { Instant } from '../../core/time.ts';

interface Details {
  /** Where the other details do not imply it. */
  readonly kind?: FailureKind;
  readonly status?: number;
  readonly said?: string;
  readonly retryAt?: Instant;
  readonly transient?: boolean;
  readonly tooHeavy?: boolean;
}

/** A request that got no usable answer. Its message never holds the token. */
export class ForgeError extends HeadlockError {
  override readonly name: string = 'ForgeError';
  /** Undefined where no whole answer came. */
  readonly status: number | undefined;
  /** The forge's own words, or empty. For the code that knows that forge, where a status tells too little. */
  readonly said: string;
  /** Set for a rate limit. */
  readonly retryAt: Instant | undefined;
  /** Whether the same request may work later. After a write, it also means that the write may have happened. */
  readonly transient: boolean;
  /** It ran out of time or resources, so a smaller request may work. */
  readonly tooHeavy: boolean;

  constructor(message: string, next: string, details: Details = {}) {
    super(message, next, { kind: details.kind ?? impliedKind(details) });
    const { status, said = '', retryAt, transient = false, tooHeavy = false } = details;
    this.said = said;
    this.status = status;
    this.retryAt = retryAt;
    this.transient = transient;
    this.tooHeavy = tooHeavy;
  }
}

function impliedKind({ status = 0, retryAt, transient }: Details): FailureKind {
  if (retryAt) return 'rate-limited';
  if (transient) return 'unavailable';
  return [401, 403, 404].includes(status) ? 'forbidden' : 'invalid';
}

/** An answer that came, but is cut short, contradicts itself or has the wrong shape. */
export function unusableAnswer(message: string): ForgeError {
  return new ForgeError(`${message}.`, 'Try again. If it persists, check that the host is a supported forge.', {
    transient: true,
  });
}

/** For `.catch`: gives `fallback` for the listed statuses, and lets any other failure through. */
export function onStatus<T>(statuses: readonly number[], fallback: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ForgeError && !error.retryAt && statuses.includes(error.status ?? 0)) return fallback;
    throw error;
  };
}

/** For `retry`: the end of the rate limit that stopped an attempt. */
export function limitEndOf(attempt: PromiseSettledResult<unknown>): Instant | undefined {
  return attempt.status === 'rejected' && attempt.reason instanceof ForgeError ? attempt.reason.retryAt : undefined;
}
