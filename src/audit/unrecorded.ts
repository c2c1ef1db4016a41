import { join } from 'node:path';
import { HeadlockError } from '../core/errors.ts';
import { withWorkspace } from '../system/workspace.ts';
import { type AuditOptions, audit } from './index.ts';
import { RESUME } from './rate-limit-wait.ts';
import type { Audit } from './report.ts';

const RESTART = 'This audit records nothing, so the next starts afresh. Try a shorter time, or run: headlock audit';

/** An audit for a caller that may change nothing: it works in a ledger of its own, which is then thrown away. */
export async function auditUnrecorded(targets: readonly string[], options: AuditOptions): Promise<Audit> {
  if (options.offline) return audit(targets, options);
  const { env = process.env } = options;
  const report = await withWorkspace({}, ({ root }) =>
    audit(targets, { ...options, env: { ...env, HEADLOCK_LEDGER: join(root, 'ledger.db') } }),
  ).catch((error: unknown) => {
    throw error instanceof HeadlockError && error.next === RESUME ? new HeadlockError(error.message, RESTART) : error;
  });
  const problems = report.problems.map((each) => (each.next === RESUME ? { ...each, next: RESTART } : each));
  return { ...report, problems };
}
