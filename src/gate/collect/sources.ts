import { HeadlockError } from '../../core/errors.ts';
import type { Instant } from '../../core/time.ts';
import type { Reader, Reading } from '../../forges/forge.ts';
import type { Environment } from '../../forges/site.ts';

/** What a collector can draw on. */
export interface Sources {
  readonly reader: Reader;
  readonly reading: Reading;
  readonly env: Environment;
  /** When the reading began. */
  readonly readAt: Instant;
}

export function offered<T>(ability: T | undefined, what = 'it'): T {
  if (!ability)
    throw new HeadlockError(`this forge does not offer ${what}.`, 'Use another rule.', { kind: 'unsupported' });
  return ability;
}
