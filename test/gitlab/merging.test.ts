import { expect, test } from 'vitest';
import { describeWriterContract } from '../contract/writer.ts';
import { readyChange } from '../support/judging.ts';
import { GRANT, gist, grantingWorld, writerIn } from '../support/merging.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { respond } from '../worlds/tap.ts';
import { useGitLab } from './support.ts';

describeWriterContract('the GitLab stand-in', startGitLab, { methods: ['merge', 'squash'] });

const { forge, tapped } = useGitLab();
const MERGE = /^PUT .*\/merge$/;

async function ready(method?, settings = {}) {
  const world = await grantingWorld(forge(), { grants: [{ ...GRANT, method }] });
  world.configure(settings);
  const change = await readyChange(world);
  const proxy = await tapped(world);
  const writer = writerIn(world, { wire: proxy });
  const writes = () => proxy.requests.filter(({ isWrite }) => isWrite).map(({ body }) => JSON.parse(body));
  return { world, change, proxy, writes, merge: (options?) => writer.merge(change, options) };
}

test.each([
  ['merge', 'merge'],
  ['squash', 'merge'],
  ['squash', 'ff'],
  ['rebase', 'ff'],
])('%s, in a project set to %s, is one write that is pinned and keeps the branch', async (method, mergeMethod) => {
  const { world, change, writes, merge } = await ready(method, { mergeMethod });
  const { action, commit } = await merge();
  expect([action, commit]).toEqual(['merged', await world.tip('main')]);
  expect(writes()).toEqual([{ sha: change.head, squash: method === 'squash', should_remove_source_branch: false }]);
});

test.each([
  ['rebase', {}, 'the project makes merge commits'],
  ['merge', { mergeMethod: 'ff' }, 'only fast-forwards'],
  ['merge', { squash: 'default_on' }, 'is set to squash'],
  ['squash', { squash: 'never' }, 'forbids squashing'],
])('%s is refused where GitLab would do something else: %o', async (method, settings, why) => {
  const { writes, merge } = await ready(method, settings);
  const { outcome } = await merge();
  expect([outcome.code, outcome.message, writes()]).toEqual(['merge-refused', expect.stringContaining(why), []]);
});

test('a writer that may not merge is told so, and not that its token is bad', async () => {
  const { world, merge } = await ready();
  await world.protect('main');
  world.setRole('writer', 'developer');
  expect((await merge()).outcome.message).toBe("The writer's account is not allowed to merge into main.");
});

test('what GitLab still asks for blocks the write, and a published status frees a pipeline that waited for it', async () => {
  const { world, change, merge, writes } = await ready('merge', { pipelinesMustSucceed: true });
  change.setMergeStatus('not_approved');
  expect([gist(await merge()), writes()]).toEqual(['none merge-blocked', []]);
  change.setMergeStatus();
  await change.dismiss('alice');
  expect((await merge({ publish: true })).decision.verdict).toBe('wait');
  await change.review('alice', 'approve');
  expect([gist(await merge({ publish: true })), await world.tip(change.branch)]).toEqual([
    'merged merged',
    change.head,
  ]);
});

test('a fast-forward project refuses a change that is behind', async () => {
  const { world, merge } = await ready('rebase', { mergeMethod: 'ff' });
  await world.commit({ 'other.txt': '1\n' });
  expect((await merge()).outcome).toMatchObject({
    code: 'merge-blocked',
    next: expect.stringContaining('Update the branch'),
  });
});

test("a push rule's refusal is quoted", async () => {
  const { change, merge } = await ready();
  change.request.mergeError = 'Commit message does not follow the pattern';
  const { outcome } = await merge();
  expect(outcome).toMatchObject({ code: 'merge-refused', message: expect.stringContaining('follow the pattern') });
});

const failedAfterMerging = async (forward) => [await forward(), await respond(422, { message: 'No' })(forward)][1];

test.each(['reset', 'cut', failedAfterMerging])('a merge with a lost answer is found by reading: %s', async (fault) => {
  const { world, proxy, writes, merge } = await ready();
  proxy.fail(MERGE, fault);
  const { action, commit } = await merge();
  expect([action, commit, writes().length]).toEqual(['merged', await world.tip('main'), 1]);
});
