import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { MEMORY } from '../memory/run.ts';
import { folderOf } from '../sandbox/folders.ts';
import { cleanEnvironment, ROOT, scratchFolder } from '../support/cli.ts';
import { readyChange } from '../support/judging.ts';
import { GRANT, grantingWorld, KEYS } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { startLedgerBranch, withGit } from '../support/ledger-branch.ts';
import { afterRun, eventOf, inputsOf, onPull, runAction, SCHEDULE } from './runner.ts';

let forge;
beforeAll(async () => {
  forge = await withGit(await startGitHub());
});
afterAll(() => forge.stop());

async function scene(options, policy) {
  const world = await grantingWorld(forge, policy);
  const branch = startLedgerBranch(forge, world);
  const change = await readyChange(world, undefined, options);
  const run = (event, inputs, rest) =>
    runAction({ repoUrl: world.repoUrl, token: world.env.GH_ENTERPRISE_TOKEN, event, inputs, ...rest });
  const writer = { 'writer-token': world.writerEnv.HEADLOCK_WRITER_TOKEN, 'signing-key': KEYS.privatePem };
  const runWriter = (event, inputs, rest) =>
    run(event, { ...inputsOf('headlock-writer.yml'), ...writer, ...inputs }, rest);
  return { world, change, branch, writer, run, runWriter };
}

test("check takes the pull request from the event, leaves its own job out, and keeps a title's text as text", async () => {
  const { change, run } = await scene({ title: '$(touch ran)\n::error::<img src=x>' });
  change.suite({
    workflow: 'Headlock check',
    path: '.github/workflows/headlock-check.yml',
    runs: { 'headlock-check': 'running' },
  });
  const env = {
    GITHUB_JOB: 'headlock-check',
    GITHUB_WORKFLOW_REF: 'acme/app/.github/workflows/headlock-check.yml@refs/pull/1/merge',
  };
  const cwd = scratchFolder();
  const { failed, verdict, summary, log } = await run(onPull('pull_request', change), inputsOf('headlock-check.yml'), {
    env,
    cwd,
  });
  expect([failed, verdict, readdirSync(cwd), await change.statuses()]).toEqual([false, 'allow', [], []]);
  expect(summary).toMatch(/^### Headlock: allow[^]*\\<img/);
  expect(log).not.toMatch(/^::/m);
});

test('a hold fails the step, unless it is advisory', async () => {
  const { change, run } = await scene();
  await change.check('test', 'failure');
  const event = onPull('pull_request_review', change);
  expect(await run(event)).toMatchObject({
    failed: true,
    verdict: 'hold',
    summary: expect.stringContaining('check-failed'),
  });
  expect(await run(event, inputsOf('headlock-check.yml'))).toMatchObject({ failed: false, verdict: 'hold' });
});

test('with a cap of 2, two sweeps on new runners merge 2, and the branch keeps both receipts', async () => {
  const { world, change, branch, run } = await scene({}, { grants: [{ ...GRANT, 'max-per-hour': 2 }] });
  const changes = [change];
  for (const name of ['b', 'c', 'd']) changes.push(await readyChange(world, { [`${name}.ts`]: '1\n' }));
  world.ruleset({ requiredChecks: ['headlock'] });
  const app = forge.app();
  const secrets = { 'app-id': app.id, 'app-key': app.key, 'signing-key': KEYS.privatePem };
  const sweep = () => run(SCHEDULE, { ...inputsOf('headlock-writer.yml'), ...secrets });
  const [first, second] = [await sweep(), await sweep()];
  expect([first.verdict, second.verdict], first.log + second.log).toEqual(['allow', 'allow']);
  expect(await Promise.all(changes.map((each) => each.state()))).toEqual(['merged', 'merged', 'open', 'open']);
  expect(await branch.receipts()).toBe(2);
  expect(first.log).not.toContain(app.installation.minted[0].token);
});

test.each([
  ['its branch is gone', {}, 'does not exist'],
  ['it has no signing key', { 'signing-key': '' }, 'No signing key'],
])('a writer merges nothing if %s, but still publishes', async (_, inputs, reason) => {
  const { world, change, branch, runWriter } = await scene();
  branch.git('update-ref', '-d', 'refs/heads/headlock/ledger');
  const { failed, log } = await runWriter(SCHEDULE, inputs, { env: world.writerEnv });
  expect([failed, await change.state(), await change.statuses()]).toMatchObject([true, 'open', [{ state: 'success' }]]);
  expect(log).toContain(reason);
});

test('with no branch, a ledger that would end with the job is refused', async () => {
  const { change, runWriter } = await scene();
  const { log } = await runWriter(SCHEDULE, { 'ledger-branch': '', ledger: 'ledger.db' });
  expect([log, await change.state()]).toEqual([expect.stringContaining('would end with this job'), 'open']);
});

test('an event sweeps only its own pull request, even one that a run does not list', async () => {
  const { world, change, runWriter } = await scene();
  const other = await readyChange(world, { 'b.ts': '1\n' });
  const unlisted = (head_branch) =>
    afterRun(change, (run) => {
      Object.assign(run, { head_branch, head_repository: { full_name: new URL(world.repoUrl).pathname.slice(1) } });
      run.pull_requests[0].base.repo.id = -1;
    });
  expect(await runWriter(unlisted('main'))).toMatchObject({ failed: false, verdict: 'none' });
  const { log } = await runWriter(unlisted(other.branch));
  expect([await change.state(), await change.statuses(), await other.state()], log).toEqual(['open', [], 'merged']);
});

test('an event does not put back a head that a person took out of the queue', async () => {
  const { world, change, runWriter } = await scene();
  world.ruleset({ mergeQueue: true });
  expect((await runWriter(afterRun(change))).summary).toContain('1 queued');
  change.dequeue();
  expect((await runWriter(afterRun(change))).summary).toContain('left the queue');
});

test('at a commit that holds only the source, the step says how to upgrade', async () => {
  const root = folderOf({ 'package.json': '{"type":"module"}' });
  cpSync(join(ROOT, 'action'), join(root, 'action'), { recursive: true });
  expect(await runAction({ repoUrl: `${forge.url}/acme/app`, event: SCHEDULE, root })).toMatchObject({
    failed: true,
    verdict: 'error',
    log: expect.stringContaining("the commit of a release's tag"),
  });
});

test('merge runs after a workflow, and never where the change can edit the workflow', async () => {
  const { change, writer, run } = await scene();
  const inputs = { command: 'merge', ...writer };
  const refused = await run(onPull('pull_request', change), inputs);
  expect([refused.failed, refused.log, await change.state()]).toEqual([
    true,
    expect.stringContaining('can edit'),
    'open',
  ]);
  const merged = await run(afterRun(change), inputs);
  expect([merged.verdict, merged.has('receipt.json'), await change.state()]).toEqual(['allow', true, 'merged']);
});

test("a merge group's event is judged, and its status lets the queue land it", async () => {
  const { world, change, run } = await scene();
  world.ruleset({ mergeQueue: true, requiredChecks: ['headlock'] });
  change.enqueue();
  const [group] = world.queue.form();
  await group.check('test', 'success');
  const event = eventOf('merge_group', (payload) => (payload.merge_group.head_sha = group.head));
  expect([(await run(event, inputsOf('headlock-group.yml'))).verdict, world.queue.land()]).toEqual(['allow', [1]]);
});

test.each([
  ['names no pull request', eventOf('push'), {}],
  ['must be one of check, merge', eventOf('push'), { command: 'constructor' }],
  ['must be one of false', eventOf('push'), { change: 1, publish: 'yes' }],
  ['does not exist', eventOf('workflow_dispatch'), { change: 99 }],
])('a wrong call says that it %s', async (reason, event, inputs) => {
  const { run } = await scene();
  expect(await run(event, inputs)).toMatchObject({
    failed: true,
    verdict: 'error',
    log: expect.stringContaining(reason),
  });
});

test('verify fetches the two commits, checks neither out, and shows nothing of the notes', async () => {
  const server = scratchFolder();
  const repo = join(server, 'acme/notes');
  mkdirSync(repo, { recursive: true });
  const git = async (...args) =>
    (
      await execa('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.invalid', ...args], {
        cwd: repo,
        env: cleanEnvironment(),
        extendEnv: false,
      })
    ).stdout;
  async function commit(text) {
    writeFileSync(join(repo, 'plan.md'), text);
    await git('add', '.');
    await git('commit', '-qm', 'Edit the plan');
    return git('rev-parse', 'HEAD');
  }
  await git('init', '-q');
  const [base, good, broken] = [
    await commit('A plan.\n'),
    await commit('A better plan.\n'),
    await commit('See [[private-matter]].\n'),
  ];
  const policy = readFileSync(join(ROOT, 'examples/memory/basic.yml'), 'utf8');
  const cwd = folderOf({ '.github/verify.yml': policy });
  const inputs = {
    ...inputsOf('headlock-verify.yml'),
    'policy-sha256': sha256(policy),
    'verifier-sha256': sha256(readFileSync(MEMORY)),
  };
  const verify = (head) => {
    const event = eventOf('pull_request', ({ pull_request: pull }) => ([pull.base.sha, pull.head.sha] = [base, head]));
    return runAction({ repoUrl: `file://${repo}`, event, inputs, cwd });
  };
  const [passed, denied] = [await verify(good), await verify(broken)];
  expect([passed.verdict, passed.has('result.json'), denied.verdict, readdirSync(cwd)], passed.log).toEqual([
    'allow',
    true,
    'hold',
    ['.github'],
  ]);
  expect(denied.log + denied.summary).not.toMatch(/private-matter|plan\.md/);
});
