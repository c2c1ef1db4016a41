// A ledger of audited merges, and the commands that read it.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { findingKind, revertKind } from '../../src/audit/findings.ts';
import { draft } from '../../src/store/ledger/entry.ts';
import { openLedger } from '../../src/store/ledger/open.ts';
import { headlock, scratchFolder } from '../support/cli.ts';

export const REPO = 'https://github.com/acme/shop';
const START = Date.now() - 30 * 86_400_000;

export const commitOf = (number) => createHash('sha1').update(String(number)).digest('hex');
/** Merges are ten minutes apart. */
export const timeOf = (number, seconds = 0) => new Date(START + number * 600_000 + seconds * 1000).toISOString();
export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export const recordOf = (number, fields = {}) => ({
  repo: 'acme/shop',
  number,
  merge_commit_sha: commitOf(number),
  session_id: `s-${number}`,
  harness: 'claude-code',
  model: 'opus',
  merged_at: timeOf(number),
  ...fields,
});

export function findingOf(number, { repo = REPO, ...fields }: Record<string, any> = {}) {
  const body = {
    finding: 'clean',
    causes: [],
    alarms: [],
    url: `${repo}/pull/${number}`,
    title: `Change ${number}`,
    author: { login: 'coder', bot: false },
    base: 'main',
    head: commitOf(-number),
    mergeCommit: commitOf(number),
    mergedAt: timeOf(number),
    mergedBy: 'owner',
    trailers: [],
    evidence: 'forge',
    policy: null,
    ...fields,
  };
  return draft(findingKind, { repo, number, at: body.mergedAt, body });
}

export const revertOf = (number, repo = REPO) =>
  draft(revertKind, { repo, number, at: timeOf(number, 60), body: { byChange: null, byCommit: null, url: repo } });

export function newLedger(more = {}) {
  const env = { ...more, HEADLOCK_LEDGER: join(scratchFolder(), 'ledger.db') };
  const run = (args, options = {}) => headlock(args, { env, ...options });
  return {
    env,
    run,
    append: async (drafts) => {
      const ledger = await openLedger(env);
      await ledger.appendAll(drafts).finally(() => ledger.close());
    },
    record: (rows) => run(['record', '-'], { input: jsonLines(rows) }),
    trust: async (...flags) => (await run(['trust', '--merges', '--format', 'json', ...flags])).json(),
  };
}

export const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
