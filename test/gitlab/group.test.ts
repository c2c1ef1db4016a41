// `check --group` on a train's commit.
import { expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { checkGroup } from '../../src/gate/check/group.ts';
import { headlock } from '../support/cli.ts';
import { APPROVED, CI, expectDecision, readyChange, worldWith } from '../support/judging.ts';
import { useGitLab } from './support.ts';

const { forge, tapped } = useGitLab();

async function train(settings = {}) {
  const world = await worldWith(forge(), [CI, APPROVED]);
  world.configure({ trains: true, ...settings });
  const changes = [await readyChange(world), await readyChange(world, { 'docs/a.md': 'a\n' })];
  for (const change of changes) world.train.add(change, { squash: settings.squash === 'always' });
  const [front, back] = world.train.build();
  const judge = (car, options?) => checkGroup(world.repoUrl, car.sha, { env: world.env, ...options });
  return { world, changes, front, back, judge };
}

test.each([{}, { squash: 'always' }, { mergeMethod: 'ff' }])('a car is judged with all ahead: %o', async (settings) => {
  const { world, changes, front, back, judge } = await train(settings);
  expectDecision(await judge(back), 'wait', 'check-missing', 'check-running');
  for (const car of [front, back]) car.job('test', 'success');
  const { exitCode, json } = await headlock(['check', world.repoUrl, '--group', back.sha, '--format', 'json'], {
    env: world.env,
  });
  expect([exitCode, json().changes.map(({ head }) => head)]).toEqual([0, changes.map(({ head }) => head)]);
  await changes[0].dismiss('alice');
  expectDecision(await judge(back), 'wait', 'approval-missing');
});

test("a head's green does not cover a red on the train, even an allowed one or one ahead", async () => {
  const { front, back, judge } = await train();
  for (const car of [front, back]) car.job('test', 'success');
  front.job('scan', 'failed', { allowFailure: true });
  expectDecision(await judge(front), 'hold', 'check-failed');
  expectDecision(await judge(back), 'hold', 'check-failed');
});

test('a commit that holds a change which has left is no group, and nor is any without trains', async () => {
  const { world, changes, back, judge } = await train();
  back.job('test', 'success');
  await changes[0].close();
  expectDecision(await judge(back, { publish: true }), 'hold', 'group-unmatched');
  world.configure({ tier: 'free' });
  expectDecision(await judge(back), 'hold', 'group-unmatched');
  expect(world.project.posts).toEqual([]);
});

test('a car stands while the one ahead merges, and after', async () => {
  const { world, front, back, judge } = await train();
  for (const car of [front, back]) car.job('test', 'success');
  const [car] = world.project.cars;
  car.status = 'merging';
  expectDecision(await judge(back), 'allow');
  car.status = 'fresh';
  back.job('slow', 'running');
  expect(world.train.advance()).toEqual([1]);
  back.job('slow', 'success');
  expectDecision(await judge(back), 'allow');
});

test("the status holds the train's pipeline, and is not posted where nothing else runs", async () => {
  const { world, changes, front, judge } = await train();
  await judge(front, { publish: true });
  expect(front.pipeline.jobs).toEqual([]);
  front.job('test', 'success');
  await changes[0].dismiss('alice');
  await judge(front, { publish: true });
  expect([front.status(), world.train.advance()]).toEqual(['running', []]);
  await changes[0].review('alice', 'approve');
  await judge(front, { publish: true });
  expect(world.train.advance()).toEqual([1]);
});

test("a change opened at a car's commit does not turn the train green", async () => {
  const { world, changes, front, judge } = await train();
  front.job('test', 'success');
  await changes[0].dismiss('alice');
  await judge(front, { publish: true });
  world.setBranch('scratch', 'main');
  world.setBranch('decoy', front.sha);
  const decoy = await world.open(null, { branch: 'decoy', base: 'scratch' });
  await decoy.check('test', 'success');
  await decoy.review('bob', 'approve');
  expect(await check(decoy.url, { env: world.env, publish: true })).toMatchObject({
    verdict: 'allow',
    head: front.sha,
  });
  expect((await decoy.statuses()).at(-1)).toMatchObject({ context: 'headlock', state: 'success' });
  expect([front.status(), world.train.advance()]).toEqual(['running', []]);
});

test("a required status check is the merge request's, and the job that judges is left out", async () => {
  const { world, changes, front, judge } = await train();
  await world.protect('main', { requiredChecks: ['compliance'] });
  await changes[0].check('compliance', 'success');
  front.job('test', 'success');
  const { id } = front.job('gate', 'running');
  expectDecision(await judge(front), 'wait', 'check-running');
  const env = { ...world.env, CI_PROJECT_PATH: world.project.path, CI_JOB_ID: String(id) };
  expectDecision(await judge(front, { env }), 'allow');
});

test('a cut-off diff, and any read that fails, allow nothing', async () => {
  const { world, front, back, judge } = await train();
  for (const car of [front, back]) car.job('test', 'success');
  const proxy = await tapped(world);
  const through = () => checkGroup(proxy.url(world.repoUrl), back.sha, { env: proxy.env }).catch((error) => error);
  const verdicts = [(await through()).verdict];
  for (const route of [/scope=active/, /scope=complete/, /compare/, /versions\?/]) {
    proxy.clear();
    proxy.fail(route, async (forward) => ({ ...(await forward()), status: 404 }));
    verdicts.push((await through()).verdict ?? 'error');
  }
  expect(verdicts).toEqual(['allow', 'error', 'hold', 'hold', 'error']);
  world.configure({ maxDiffFiles: 1 });
  expectDecision(await judge(back), 'hold', 'evidence-unobserved');
});
