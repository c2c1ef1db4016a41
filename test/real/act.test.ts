// Each example workflow, run by act on this machine with a release's tree, against the stand-in or a real Gitea.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { writeActionTree } from '../../scripts/release-tree.js';
import { sha256 } from '../../src/core/digest.ts';
import { afterRun, eventOf, onPull, SCHEDULE } from '../action/runner.ts';
import { cleanEnvironment, ROOT, scratchFile, scratchFolder } from '../support/cli.ts';
import { readyChange } from '../support/judging.ts';
import { BRANCH, receiptsOnBranch, startLedgerBranch, withGit } from '../support/ledger-branch.ts';
import { GRANT, grantingWorld, KEYS } from '../support/merging.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { startGitHub } from '../worlds/github/index.ts';

const tree = scratchFolder();
let forge;
beforeAll(async () => {
  await writeActionTree(tree, [`linux-${process.arch}-gnu`]);
  forge = await withGit(await startGitHub());
});
afterAll(() => forge.stop());

const options = { env: cleanEnvironment(), extendEnv: false };
const gitIn =
  (cwd) =>
  async (...args) =>
    (await execa('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.invalid', ...args], { ...options, cwd }))
      .stdout;
const flags = (flag, values) => Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${String(value)}`]);

async function act(
  name,
  world,
  event,
  { secrets = {}, vars = {}, env = {}, cwd = scratchFolder(), edit = String } = {},
) {
  const [, server, repository] = /^(.+)\/([^/]+\/[^/]+)$/.exec(world.repoUrl);
  const workflow = scratchFile(name, edit(readFileSync(join(ROOT, 'examples/actions', name), 'utf8')));
  const token = world.env.GH_ENTERPRISE_TOKEN ?? world.env.GITEA_TOKEN;
  const { exitCode, all } = await execa(
    'act',
    [
      event.name,
      '--workflows',
      workflow,
      '--eventpath',
      scratchFile('event.json', JSON.stringify(event.payload)),
      '--platform',
      'ubuntu-latest=-self-hosted',
      '--container-daemon-socket',
      '-',
      '--no-cache-server',
      '--action-offline-mode',
      '--local-repository',
      `${server}/OWNER/headlock@COMMIT=${tree}`,
      ...flags('--secret', { GITHUB_TOKEN: token, ...secrets }),
      ...flags('--var', vars),
      ...flags('--env', { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, ...env }),
    ],
    { cwd, env: cleanEnvironment({ ACT_DISABLE_VERSION_CHECK: '1' }), extendEnv: false, reject: false, all: true },
  );
  expect(exitCode, all).toBe(0);
  return all;
}

test('the check reports a hold after an edit, and passes', async () => {
  const world = await grantingWorld(forge);
  const event = onPull('pull_request', await world.open({ 'a.ts': '1\n' }));
  event.payload.action = 'edited';
  expect(await act('headlock-check.yml', world, event)).toMatch(/### Headlock: (wait|hold)/);
});

test('the writer publishes on opening, answers a label, skips what it has answered, merges and sweeps', async () => {
  const world = await grantingWorld(forge);
  const branch = startLedgerBranch(forge, world);
  const app = forge.app();
  const secrets = { HEADLOCK_APP_KEY: app.key, HEADLOCK_SIGNING_KEY: KEYS.privatePem };
  const writer = (event) => act('headlock-writer.yml', world, event, { secrets, vars: { HEADLOCK_APP_ID: app.id } });
  const onTarget = (change, action) => ({
    name: 'pull_request_target',
    payload: { ...onPull('pull_request', change).payload, action },
  });
  const [held, ready] = [await readyChange(world), await readyChange(world, { 'b.ts': '1\n' })];
  await held.dismiss('alice');
  await writer(onTarget(held, 'opened'));
  expect([await held.statuses(), await ready.statuses()]).toMatchObject([[{ state: 'pending' }], []]);
  await held.check('test', 'failure');
  await writer(onTarget(held, 'labeled'));
  expect((await held.statuses()).map(({ state }) => state)).toContain('failure');

  const afterCheck = (event) => afterRun(ready, (run) => Object.assign(run, { name: 'Headlock check', event }));
  await writer(afterCheck('pull_request'));
  expect(await ready.state()).toBe('open');
  await writer(afterCheck('pull_request_review'));
  const unannounced = await readyChange(world, { 'c.ts': '1\n' });
  await writer(SCHEDULE);
  expect([await ready.state(), await unannounced.state(), await branch.receipts()]).toEqual(['merged', 'merged', 2]);
});

test("the group's status lets the queue land it", async () => {
  const world = await grantingWorld(forge);
  const change = await readyChange(world);
  world.ruleset({ mergeQueue: true, requiredChecks: ['headlock'] });
  change.enqueue();
  const [group] = world.queue.form();
  await group.check('test', 'success');
  await act(
    'headlock-group.yml',
    world,
    eventOf('merge_group', (payload) => (payload.merge_group.head_sha = group.head)),
  );
  expect(world.queue.land()).toEqual([1]);
});

test('verify passes sound notes', async () => {
  const cwd = join(scratchFolder(), 'acme/notes');
  mkdirSync(join(cwd, '.github'), { recursive: true });
  const git = gitIn(cwd);
  const policy = readFileSync(join(ROOT, 'examples/memory/basic.yml'), 'utf8');
  writeFileSync(join(cwd, '.github/verify.yml'), policy);
  await git('init', '-q');
  const commits = [];
  for (const text of ['A plan.\n', 'A better plan.\n']) {
    writeFileSync(join(cwd, 'plan.md'), text);
    await git('add', '.');
    await git('commit', '-qm', 'Edit the plan');
    commits.push(await git('rev-parse', 'HEAD'));
  }
  const event = eventOf('pull_request', ({ pull_request: pull }) => ([pull.base.sha, pull.head.sha] = commits));
  const vars = {
    VERIFY_POLICY_SHA256: sha256(policy),
    VERIFIER_SHA256: sha256(readFileSync(join(tree, 'dist/headlock-memory.js'))),
  };
  // Given no ref, act copies the folder in place of downloading actions/checkout.
  const edit = (text) => text.replace(/^ +ref: .*\n/m, '');
  const world = { repoUrl: `file://${cwd}`, env: { GH_ENTERPRISE_TOKEN: 'unused' } };
  expect(await act('headlock-verify.yml', world, event, { cwd, vars, edit })).toContain('verdict=allow');
});

test('under Gitea Actions the check judges, and two sweeps keep to a cap of 2', async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.stop());
  const world = await grantingWorld(gitea, { grants: [{ ...GRANT, 'max-per-hour': 2 }] });
  const changes = [];
  for (const name of ['a', 'b', 'c']) changes.push(await readyChange(world, { [`${name}.ts`]: '1\n' }));
  const start = await world.clone.commit(null, {}, 'owner', 'Start the ledger');
  await world.clone.push(`${world.repoUrl}.git`, 'owner', start, BRANCH);

  const env = { GITEA_ACTIONS: 'true' };
  expect(await act('headlock-check.yml', world, onPull('pull_request', changes[0]), { env })).toContain(
    'verdict=allow',
  );
  const secrets = { HEADLOCK_WRITER_TOKEN: world.tokens.writer, HEADLOCK_SIGNING_KEY: KEYS.privatePem };
  const edit = (text) => text.replace(/app-id: .*\n.*/, 'writer-token: ${{ secrets.HEADLOCK_WRITER_TOKEN }}');
  const sweep = () => act('headlock-writer.yml', world, SCHEDULE, { env, secrets, edit });
  const log = (await sweep()) + (await sweep());
  expect(await Promise.all(changes.map((change) => change.state())), log).toEqual(['merged', 'merged', 'open']);
  expect(await receiptsOnBranch(world)).toBe(2);
});
