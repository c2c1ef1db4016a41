// Checks and branches that the queue must not take at their word.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { runBranch, runMessage } from '../../src/core/queue/branches.ts';
import { scratchFolder } from '../support/cli.ts';
import { APPROVED, CI } from '../support/judging.ts';
import { changePolicy, GRANT, gist, isMerge, writerIn } from '../support/merging.ts';
import { commitFiles, commitNamed } from '../worlds/github/commits.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { respond, tap } from '../worlds/tap.ts';
import { queueWorld } from './contract.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

async function scene(policy = {}, names = ['a']) {
  const made = await queueWorld(forge, names, policy);
  const { world, ci } = made;
  const wire = await tap(world);
  onTestFinished(() => wire.stop());
  const writer = writerIn(world, { wire });
  async function sweep() {
    const { changes, failures } = await writer.sweep();
    return [...changes.map(gist), ...failures.map(({ message }) => message)];
  }
  /** Pushes a branch that looks like one of the queue's. */
  async function imitate(label, files) {
    const commit = commitFiles(world.repo, commitNamed(world.repo, 'main'), files, {
      message: runMessage(label).trim(),
    });
    world.setBranch('headlock/draft', commit.oid);
    const [{ tree }] = await ci.branches();
    world.setBranch('headlock/draft', null);
    world.setBranch(runBranch('main', label, tree), commit.oid);
  }
  return { ...made, wire, sweep, imitate };
}

test('a run waits for CI even where no rule asks for checks', async () => {
  const { ci, changes, sweep, states } = await scene({ rules: [APPROVED] });
  await changes[0].review('alice', 'approve');
  expect(await sweep()).toEqual(['none queue-testing']);
  await ci.settle(sweep);
  expect(await states()).toEqual(['merged']);
});

test('the checks of a pull request that is opened at a queue commit prove nothing', async () => {
  const { world, ci, sweep } = await scene();
  await sweep();
  const [{ sha }] = await ci.branches();
  world.suite({ commit: sha, event: 'pull_request', runs: { test: 'success' } });
  expect(await sweep()).toEqual(['none queue-testing']);
});

test('a retry with a tree that the queue did not build takes nobody out', async () => {
  const { ci, changes, sweep, states, imitate } = await scene();
  await imitate({ kind: 'retry', members: [{ number: 1, head: changes[0].head }] }, { a: 'a\n', bad: 'planted\n' });
  await ci.round();
  await ci.settle(sweep);
  expect([await states(), await ci.branches()]).toEqual([['merged'], []]);
});

test('a run that names no existing pull request is removed', async () => {
  const { ci, changes, sweep, states, imitate } = await scene();
  await imitate({ kind: 'base', members: [{ number: 999, head: changes[0].head }] }, {});
  await ci.settle(sweep);
  expect([await states(), await ci.branches()]).toEqual([['merged'], []]);
});

test('a run that turns red half way through its landing raises the alarm for a broken base', async () => {
  const { world, ci, wire, sweep } = await scene({ queue: { parallel: 1 } }, ['bad', 'fix']);
  await sweep();
  const [{ sha }] = await ci.branches();
  await ci.round();
  wire.after(isMerge, () => wire.fail(/git-upload-pack/, respond(503, {})));
  await sweep();
  wire.clear();
  world.status('test', 'failure', { commit: sha });
  expect(await ci.settle(sweep)).toContain('none queue-alarm');
});

test.for([
  ['a withdrawn approval', ({ changes }) => changes[0].dismiss('alice')],
  [
    'an ended grant',
    ({ world }) => changePolicy(world, { landing: 'queue', grants: [{ ...GRANT, until: '2020-01-01' }] }),
  ],
])('%s stops a green run, and leaves no branch', async ([_what, withdraw]) => {
  const made = await scene({ rules: [CI, APPROVED] });
  const { ci, changes, sweep, states } = made;
  await changes[0].review('alice', 'approve');
  expect(await sweep()).toEqual(['none queue-testing']);
  await ci.round();
  await withdraw(made);
  await ci.settle(sweep);
  expect([await states(), await ci.branches()]).toEqual([['open'], []]);
});

test("the clone runs no hook or merge driver, though the user's git configuration names them", async () => {
  const home = scratchFolder();
  const trace = join(home, 'ran');
  mkdirSync(join(home, 'hooks'));
  for (const hook of ['pre-push', 'reference-transaction'])
    writeFileSync(join(home, 'hooks', hook), `#!/bin/sh\ntouch ${trace}\n`, { mode: 0o755 });
  writeFileSync(join(home, 'attributes'), '* merge=own\n');
  const core = `[core]\nhooksPath = ${home}/hooks\nattributesFile = ${home}/attributes\n`;
  writeFileSync(join(home, '.gitconfig'), `${core}[merge "own"]\ndriver = touch ${trace}\n`);
  const { world, ci, sweep } = await scene({}, []);
  const lines = (first, last) => ({ notes: `${first}\n2\n3\n4\n5\n${last}\n` });
  await world.commit(lines(1, 6));
  const change = await world.open(lines('first', 6));
  await change.check('test', 'success');
  await world.commit(lines(1, 'last'));
  // The stand-in does not merge lines.
  change.pull.mergeable = 'MERGEABLE';
  vi.stubEnv('HOME', home);
  expect([await sweep(), existsSync(trace)]).toEqual([['none queue-testing'], false]);
  expect(await ci.branches()).toHaveLength(1);
});
