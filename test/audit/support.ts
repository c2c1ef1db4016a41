import { join } from 'node:path';
import { audit } from '../../src/index.ts';
import { headlock, scratchFolder } from '../support/cli.ts';

/** The environment with a ledger of its own. */
export const withLedger = (env) => ({ ...env, HEADLOCK_LEDGER: join(scratchFolder(), 'ledger.db') });

export const auditOf = (world, options = {}) => audit([world.repoUrl], { env: withLedger(world.env), ...options });

/** A merge's finding and causes, such as `premature red-ci`. */
export const gistOf = ({ finding, causes }) =>
  [finding, ...new Set(causes.map(({ cause }) => cause).toSorted())].join(' ');

export const gistsOf = ({ merges }) => Object.fromEntries(merges.map((merge) => [merge.title, gistOf(merge)]));

let files = 0;
export const newFile = () => ({ [`src/file-${++files}.ts`]: `export const n = ${files};\n` });

export const HOSTILE_TITLE = '=cmd|"<script>alert(1)</script>" \u001b[2J\u202e, **b**';

/** A history on the GitHub stand-in with each kind of finding, an agent, a revert and a direct push. */
export async function variedWorld(forge) {
  const world = await forge.world();
  const seeds = [{}, { checks: { test: 'failure' }, title: HOSTILE_TITLE }, { approvers: ['stranger'] }, {}];
  const [first] = world.seed.merges(4, (index) => ({ message: 'Edit\n\nAgent-Harness: <b>codex', ...seeds[index] }));
  await world.commit(newFile(), { message: `${HOSTILE_TITLE}\n\nThis reverts commit ${first.merged.commit.oid}.` });
  const env = withLedger(world.env);
  const print = async (format, ...flags) =>
    (await headlock(['audit', world.repoUrl, '--format', format, ...flags], { env })).stdout;
  return { world, env, print };
}
