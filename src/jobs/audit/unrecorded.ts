import { join } from 'node:path';
import { withWorkspace } from '../../sandbox/workspace.ts';
import { type AuditOptions, audit } from './index.ts';
import type { Audit } from './report.ts';

/** An audit for a caller that may change nothing: it works in a ledger of its own, which is then thrown away. */
export function auditUnrecorded(targets: readonly string[], options: AuditOptions): Promise<Audit> {
  if (options.offline) return audit(targets, options);
  const { env = process.env } = options;
  return withWorkspace({}, ({ root }) =>
    audit(targets, { ...options, env: { ...env, HEADLOCK_LEDGER: join(root, 'ledger.db') } }),
  );
}
