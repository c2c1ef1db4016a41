import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { MEMORY } from '../memory/run.ts';
import { folderOf } from '../sandbox/folders.ts';
import { cleanEnvironment, ROOT, scratchFolder } from '../support/cli.ts';
import { readyChange } from '../support/judging.ts';
import { grantingWorld, KEYS } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { eventOf, inputsOf, runAction } from './runner.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

async function scene(options) {
  const world = await grantingWorld(forge);
  const change = await readyChange(world, undefined, options);
  const run = (event, inputs, rest) =>
    runAction({ repoUrl: world.repoUrl, token: world.env.GH_ENTERPRISE_TOKEN, event, inputs, ...rest });
  return { world, change, run };
}

const onPull = (name, { number }) => eventOf(name, (payload) => (payload.pull_request.number = number));
const afterRun = ({ number }) =>
  eventOf(
    'workflow_run',
    ({ workflow_run: run }) => (run.pull_requests[0].number = number),
    ({ workflow_run: run }) => run.pull_requests.length === 1,
  );

test("check takes the change from the event, leaves its own job out, and keeps a title's text as text", async () => {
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

test("the writer's workflow sweeps as an App, and keeps its ledger in the workspace", async () => {
  const { world, change, run } = await scene();
  world.ruleset({ requiredChecks: ['headlock'] });
  const app = forge.app();
  const secrets = { 'app-id': app.id, 'app-key': app.key, 'signing-key': KEYS.privatePem };
  const cwd = scratchFolder();
  const { verdict, summary, log } = await run(
    eventOf('workflow_run'),
    { ...inputsOf('headlock-writer.yml'), ...secrets },
    { cwd },
  );
  expect([verdict, await change.state(), readdirSync(cwd)]).toEqual(['allow', 'merged', ['ledger.db']]);
  expect(summary).toContain('1 merged');
  expect(log).not.toContain(app.installation.minted[0].token);
});

test('merge runs after a workflow, and never where the change can edit the workflow', async () => {
  const { world, change, run } = await scene();
  const inputs = { command: 'merge', 'writer-token': world.writerEnv.HEADLOCK_WRITER_TOKEN };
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
  ['names no single pull request', eventOf('issue_comment'), {}],
  ['must be check, merge', eventOf('push'), { command: 'constructor' }],
  ['must be true or false', eventOf('push'), { change: 1, publish: 'yes' }],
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
