// What must not slip through in the moments after the writer updates a branch.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { APPROVED } from '../support/judging.ts';
import { gist, grantingWorld, writerIn } from '../support/merging.ts';
import { commitNamed, makeCommit } from '../worlds/github/commits.ts';
import { edited, editsOf } from '../worlds/github/git/tree.ts';
import { startGitHub } from '../worlds/github/index.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

const ANY_CI = { id: 'ci', checks: {} };

async function behind(rules, count = 1) {
  const world = await grantingWorld(forge, { landing: undefined, rules });
  const changes = [];
  for (let index = 0; index < count; index++) {
    const change = await world.open({ [`${index}.txt`]: 'new\n' });
    for (const name of ['lint', 'test']) change.status(name, 'success');
    await change.review('alice', 'approve');
    changes.push(change);
  }
  await world.commit({ 'moved.txt': 'on\n' });
  return { changes, writer: writerIn(world) };
}

test.each([ANY_CI, APPROVED])(
  'a check that passed before the update is waited for, under the rule $id',
  async (rule) => {
    const { changes, writer } = await behind([rule]);
    const [change] = changes;
    expect(gist(await writer.merge(change))).toBe('none branch-updating');
    change.status('lint', 'success');
    expect(gist(await writer.merge(change))).toBe('none branch-updating');
    change.status('test', 'success');
    expect(gist(await writer.merge(change))).toBe('merged merged');
  },
);

test('an updated pull request keeps its turn before any check has reported', async () => {
  const { changes, writer } = await behind([ANY_CI], 2);
  const { head } = changes[1];
  await writer.sweep();
  await writer.sweep();
  expect(changes[1].head).toBe(head);
});

test.each([
  ['keeps', 'where it was', ['off', 'on'], 'allow'],
  ['loses', 'to a place that looks the same', ['on', 'off'], 'wait'],
])('a merge of the base %s the approval if it carries the edit %s', async (_verb, _where, flags, verdict) => {
  const settings = (top, [production, staging]) => {
    const block = (name, flag) => `${name}\na\nb\nc\ndebug ${flag}\nd\ne\nf\n`;
    return { settings: `${top}1\n2\n3\n4\n${block('production', production)}${block('staging', staging)}` };
  };
  const files = settings('', ['off', 'off']);
  const world = await grantingWorld(forge, { landing: undefined, rules: [APPROVED], files });
  const change = await world.open(settings('', ['off', 'on']));
  await change.review('alice', 'approve');
  const base = commitNamed(world.repo, await world.commit(settings('top\n', ['off', 'off'])));
  const tree = edited(base.tree, editsOf(settings('top\n', flags)));
  change.pushCommit(makeCommit(world.repo, [change.pull.head, base], tree, { by: 'writer' }).oid, 'writer');
  expect((await check(change.url, { env: world.env })).verdict).toBe(verdict);
});
