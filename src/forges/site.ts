import { HeadlockError } from '../core/errors.ts';
import type { ForgeName } from '../core/evidence/evidence.ts';
import { Duration } from '../core/time.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** One repository on one forge. */
export interface Site {
  readonly forge: ForgeName;
  /** The forge's web root, with no trailing slash. */
  readonly baseUrl: string;
  readonly repo: string;
}

export function repoUrl({ baseUrl, repo }: Site): string {
  return `${baseUrl}/${repo}`;
}

export function timeoutOf(env: Environment): number | undefined {
  if (!env.HEADLOCK_REQUEST_TIMEOUT) return undefined;
  const ms = Duration.safeParse(env.HEADLOCK_REQUEST_TIMEOUT).data;
  if (!ms || ms > 3_600_000)
    throw new HeadlockError('HEADLOCK_REQUEST_TIMEOUT is not a duration of up to an hour.', 'Write it like 30s.');
  return ms;
}
