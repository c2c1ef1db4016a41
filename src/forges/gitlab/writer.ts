import { HeadlockError } from '../../core/errors.ts';
import type { Connection } from '../forge.ts';
import type { Writer } from '../writer.ts';

export function openWriter(_connection: Connection): Writer {
  throw new HeadlockError('Not available yet.', 'Merge by hand.');
}
