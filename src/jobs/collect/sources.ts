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
