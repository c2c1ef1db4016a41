import { HeadlockError } from '../../core/errors.ts';
import type { Connection, Reader } from '../forge.ts';

export function openReader(_connection: Connection): Reader {
  throw new HeadlockError('GitLab is not supported yet.', 'Use GitHub or Gitea.');
}
