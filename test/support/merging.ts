import { join } from 'node:path';
import { openExistingLedger } from '../../src/store/ledger/open.ts';
import { DEQUEUE, ENQUEUE, INTENT, OUTCOME, RECEIPT, SHADOW } from '../../src/gate/merge/records.ts';
import { merge } from '../../src/gate/merge/run.ts';
import { sweep } from '../../src/gate/sweep/run.ts';
import { generateKeyPair } from '../../src/store/signing/keys.ts';
import { scratchFolder } from './cli.ts';
import { APPROVED, CI, policyText, worldWith } from './judging.ts';

export const KEYS = generateKeyPair();
export const GRANT = { id: 'agents', method: 'merge', until: '2099-12-31' };
export const ENFORCING = { mode: 'enforce', landing: 'direct', grants: [GRANT] };

/** A world whose policy merges a green, approved change. */
export const grantingWorld = (forge, { rules = [CI, APPROVED], ...rest } = {}) =>
  worldWith(forge, rules, { ...ENFORCING, ...rest });

export const changePolicy = (world, { rules = [CI, APPROVED], ...rest } = {}) =>
  world.commit({ '.headlock.yml': policyText(rules, { ...ENFORCING, ...rest }) });

/** A new ledger, and the key. */
export const newRecords = () => ({
  HEADLOCK_LEDGER: join(scratchFolder(), 'ledger.db'),
  HEADLOCK_SIGNING_KEY: KEYS.privatePem,
});

/** Merges and sweeps in a world, or through a tap in front of one, with one ledger. */
export function writerIn(world, { wire, env: extra } = {}) {
  const env = { ...(wire ?? world).writerEnv, ...newRecords(), ...extra };
  const url = wire?.url ?? ((text) => text);
  async function entries() {
    const ledger = await openExistingLedger(env);
    return (
      (await ledger?.list([INTENT, OUTCOME, RECEIPT, ENQUEUE, DEQUEUE, SHADOW]).finally(() => ledger.close())) ?? []
    );
  }
  return {
    env,
    entries,
    merge: async (change, options) => (await merge(url(change.url), { env, ...options })).result,
    sweep: (options) => sweep(url(world.repoUrl), { env, ...options }),
    /** The ledger in short, such as `intent`, `outcome merged`, `receipt`. */
    story: async () => (await entries()).map(({ kind, body }) => `${kind} ${body.result ?? body.would ?? ''}`.trim()),
  };
}

/** What was done and why, such as `none check-failed`. */
export const gist = ({ action, outcome }) => `${action} ${outcome.code}`;

export const MERGED_STORY = ['intent', 'outcome merged', 'receipt'];

export const isMerge = ({ isWrite, path }) => isWrite && path.endsWith('/merge');
