import { join } from 'node:path';
import { audit } from '../../src/index.ts';
import { scratchFolder } from '../support/cli.ts';

/** The environment with a ledger of its own. */
export const withLedger = (env) => ({ ...env, HEADLOCK_LEDGER: join(scratchFolder(), 'ledger.db') });

export const auditOf = (world, options = {}) => audit([world.repoUrl], { env: withLedger(world.env), ...options });

/** A merge's finding and causes, such as `premature red-ci`. */
export const gistOf = ({ finding, causes }) =>
  [finding, ...new Set(causes.map(({ cause }) => cause).toSorted())].join(' ');

export const gistsOf = ({ merges }) => Object.fromEntries(merges.map((merge) => [merge.title, gistOf(merge)]));

let files = 0;
export const newFile = () => ({ [`src/file-${++files}.ts`]: `export const n = ${files};\n` });
