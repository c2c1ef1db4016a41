import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { generateKeyPair } from '../../src/store/signing/keys.ts';
import { headlock, scratchFile } from '../support/cli.ts';
import { readyChange } from '../support/judging.ts';
import { BRANCH, startLedgerBranch, withGit } from '../support/ledger-branch.ts';
import { GRANT, gist, grantingWorld, KEYS, MERGED_STORY, newRecords, writerIn } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';

let forge;
beforeAll(async () => {
  forge = await withGit(await startGitHub());
});
afterEach(() => (forge.git.onPush = () => ({})));
afterAll(() => forge.stop());

async function scene(count = 2) {
  const world = await grantingWorld(forge, { grants: [{ ...GRANT, 'max-per-hour': 2 }] });
  const changes = [];
  while (changes.length < count) changes.push(await readyChange(world, { [`${changes.length}.ts`]: '1\n' }));
  /** Each has an empty disk. */
  const newJob = (env) => writerIn(world, { env: { HEADLOCK_LEDGER_BRANCH: BRANCH, ...env } });
  return { world, changes, newJob, branch: startLedgerBranch(forge, world) };
}

test('four jobs at once keep to a cap of 2, and lose no receipt', async () => {
  const { changes, newJob, branch } = await scene(4);
  const results = await Promise.all(changes.map((change) => newJob().merge(change)));
  expect(results.map(gist).toSorted()).toEqual(['merged merged', 'merged merged', 'none grant-cap', 'none grant-cap']);
  expect(await branch.receipts()).toBe(2);
});

test('nothing is merged until its intent is on the branch', async () => {
  const { changes, newJob } = await scene(1);
  forge.git.onPush = () => ({ before: 403 });
  await expect(newJob().merge(changes[0])).rejects.toThrow("Cannot use the ledger's branch");
  expect(await changes[0].state()).toBe('open');
});

test('a receipt that could not be pushed is signed by the next job', async () => {
  const { changes, newJob, branch } = await scene(1);
  let pushes = 0;
  forge.git.onPush = () => (++pushes === 2 ? { before: 502 } : {});
  // In a process of its own, as an intent stays locked while its writer runs.
  const { stderr } = await headlock(['merge', changes[0].url], { env: newJob().env });
  expect(stderr).toContain("Cannot use the ledger's branch");
  expect([await changes[0].state(), await branch.receipts()]).toEqual(['merged', 0]);
  await newJob().sweep();
  expect(await branch.receipts()).toBe(1);
});

test('a push that landed counts although its answer was lost', async () => {
  const { changes, newJob, branch } = await scene(1);
  forge.git.onPush = () => ({ after: 502 });
  expect([gist(await newJob().merge(changes[0])), await branch.receipts()]).toEqual(['merged merged', 1]);
});

test("another's commit on the branch, or another key, stops all merges", async () => {
  const { changes, newJob, branch } = await scene();
  await newJob().merge(changes[0]);
  const otherKey = { HEADLOCK_SIGNING_KEY: generateKeyPair().privatePem };
  await expect(newJob(otherKey).merge(changes[1])).rejects.toThrow('not among the trusted keys');
  const tip = branch.git('rev-parse', BRANCH);
  for (const earlier of [`${tip}~1`, `${tip}~2`]) {
    const reverted = branch.git('commit-tree', '-m', 'Revert', '-p', tip, `${earlier}^{tree}`);
    branch.git('update-ref', `refs/heads/${BRANCH}`, reverted);
    await expect(newJob().merge(changes[1])).rejects.toThrow('cannot be trusted');
  }
  expect(await changes[1].state()).toBe('open');
});

test('a ledger with a history of its own is neither pushed nor added to', async () => {
  const { world, changes, newJob } = await scene();
  const apart = writerIn(world);
  await apart.merge(changes[0]);
  await newJob().merge(changes[1]);
  await expect(newJob({ HEADLOCK_LEDGER: apart.env.HEADLOCK_LEDGER }).sweep()).rejects.toThrow('not one chain');
  expect(await apart.story()).toEqual(MERGED_STORY);
});

test("an earlier ledger goes to the branch whole, unless it holds another repository's entries", async () => {
  const [{ world, changes, newJob, branch }, other] = [await scene(1), await scene(1)];
  const earlier = writerIn(world);
  await earlier.merge(changes[0]);
  const { HEADLOCK_LEDGER } = earlier.env;
  await expect(other.newJob({ HEADLOCK_LEDGER }).sweep()).rejects.toThrow('other repositories');
  await newJob({ HEADLOCK_LEDGER }).sweep();
  expect(await branch.receipts()).toBe(1);

  const [env, key] = [{ ...world.env, ...newRecords() }, scratchFile('key.pub', KEYS.publicPem)];
  expect((await headlock(['ledger', 'pull', world.repoUrl, '--key', key], { env })).stdout).toContain('up to entry 4');
  expect((await headlock(['receipt', 'verify', '4', '--key', key], { env })).exitCode).toBe(0);
});
