import { expect, test } from 'vitest';
import { startGitea } from '../worlds/gitea/index.ts';
import { testWorldPromises } from '../worlds/promises.ts';

const forge = testWorldPromises(startGitea);

test('the read token sees each action, dated on the right side of a push', async () => {
  const world = await forge().world();
  const change = await world.open({ 'a.txt': 'a\n', link: { content: 'a.txt', mode: '120000' } });
  await change.review('alice', 'approve');
  await change.push({ 'b "c".txt': 'b\n' });
  await change.review('greptile', 'request-changes', { body: 'No.' });
  await change.dismiss('greptile');
  await (await change.comment('alice', 'one')).edit('bob', 'two');
  await (await change.thread('bob', 'a.txt')).resolve();
  await change.label('kept');
  await change.label('gone');
  await change.unlabel('gone');

  const read = (path) => world.api('reader', 'GET', path);
  const [before, after, threadReview] = await read('/pulls/1/reviews');
  const push = (await read('/issues/1/timeline')).findLast(({ type }) => type === 'pull_push');
  expect(before.submitted_at < push.created_at && push.created_at < after.submitted_at).toBe(true);
  expect(after).toMatchObject({ user: { login: 'greptile' }, dismissed: true, commit_id: change.head });
  expect(await read('/pulls/1')).toMatchObject({ mergeable: true, labels: [{ name: 'kept' }], changed_files: 3 });
  expect(await read('/issues/1/comments')).toMatchObject([{ body: 'two', user: { login: 'alice' } }]);
  expect(await read(`/pulls/1/reviews/${threadReview.id}/comments`)).toMatchObject([{ resolver: { login: 'owner' } }]);
  await world.api('reader', 'POST', `/statuses/${change.head}`, { context: 'gate', state: 'pending' });
  await expect(read('/branch_protections')).rejects.toMatchObject({ status: 403 });
});

test('mergeability is settled when an action resolves', async () => {
  const world = await forge().world();
  const change = await world.open({ 'a.txt': 'mine\n' });
  const mergeable = async () => (await world.api('reader', 'GET', '/pulls/1')).mergeable;
  expect(await mergeable()).toBe(true);
  await world.commit({ 'a.txt': 'theirs\n' });
  expect(await mergeable()).toBe(false);
  await change.push({ 'b.txt': 'mine\n' }, { force: true });
  expect(await mergeable()).toBe(true);
  await (await world.open({ 'c.txt': 'c\n' })).merge();
  expect(await mergeable()).toBe(true);
});
