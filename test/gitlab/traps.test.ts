// States on which other gates went wrong, where no contract or other test here has them.
import { expect, test } from 'vitest';
import { APPROVED, CI, expectVerdict, messagesOf } from '../support/judging.ts';
import { CODE, useGitLab } from './support.ts';

const { opened } = useGitLab();
const ANY_CI = { id: 'ci', checks: {} };

test("a green status from the change's own copy of the gate counts for nothing", async () => {
  const { world, change } = await opened([ANY_CI], { change: { '.gitlab-ci.yml': 'headlock: { script: "true" }\n' } });
  const gate = change.pipeline();
  gate.job('headlock', 'success', {
    type: 'GenericCommitStatus',
    stage: 'external',
    user: world.user('coder'),
    description: 'Headlock: allow. Every rule passed.',
  });
  await expectVerdict(world, change, 'wait', 'checks-absent', 'gate-change-unapproved');
});

test('a required job that was skipped after a failure holds', async () => {
  const { world, change } = await opened([{ id: 'ci', checks: { require: ['test'], ignore: ['build'] } }]);
  const pipeline = change.pipeline();
  pipeline.job('build', 'failed');
  pipeline.job('test', 'skipped');
  await expectVerdict(world, change, 'hold', 'check-skipped');
});

test("one child's job does not hide another's failure under the same name", async () => {
  const { world, change } = await opened([ANY_CI]);
  const pipeline = change.pipeline();
  for (const [child, status] of Object.entries({ api: 'success', web: 'failed', cli: 'success' }))
    pipeline.trigger(child).job('test', status);
  expect(messagesOf(await expectVerdict(world, change, 'hold', 'check-failed'))).toContain('web / test');
});

test('the last pusher is not the author', async () => {
  const rule = { id: 'reviewed', any: [{ approvals: {} }, { change: { authors: 'reviewbot' } }] };
  const { world, change } = await opened([rule], { open: { by: 'alice', fork: true } });
  await change.push({ ...CODE, 'src/x.c': '\n' }, { by: 'reviewbot' });
  await expectVerdict(world, change, 'wait', 'approval-missing', 'author-unlisted');
});

test("an operator's approval does not unlock their own agent's change", async () => {
  const { world, change } = await opened([APPROVED], { agents: [{ account: 'coder', operators: ['alice'] }] });
  await change.review('alice', 'approve');
  await expectVerdict(world, change, 'wait', 'approval-missing');
  await change.review('bob', 'approve');
  await expectVerdict(world, change, 'allow');
});

test("a train's green pipeline is not the head's", async () => {
  const { world, change } = await opened([CI]);
  world.configure({ trains: true });
  world.train.add(change);
  world.train.build()[0].job('test', 'success');
  await expectVerdict(world, change, 'wait', 'check-missing');
});
