import { expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { APPROVED, expectVerdict, messagesOf } from '../support/judging.ts';
import { greptileSummary } from '../support/reviewer-bodies.ts';
import { useGitLab } from './support.ts';

const { forge, opened } = useGitLab();
const LATE = { 'src/late.ts': 'export {};\n' };
const CARRIED = { id: 'approved', approvals: { carry: true } };
const GREPTILE = { id: 'ai', review: { by: 'greptile', account: 'greptile' } };

test.each([true, false])('an approval that GitLab keeps after a push is stale (approved_at: %s)', async (dated) => {
  const { world, change } = await opened([APPROVED]);
  world.configure({ datesApprovals: dated });
  await change.review('alice', 'approve');
  await expectVerdict(world, change, 'allow');
  const first = change.head;
  await change.push(LATE);
  const waiting = await expectVerdict(world, change, 'wait', 'approval-stale');
  expect(messagesOf(waiting)).toContain(`is for ${first.slice(0, 7)}`);
  await change.review('alice', 'approve');
  await expectVerdict(world, change, 'allow');
});

test('an approval is dated by itself, not by a note that is written after a push', async () => {
  const { world, change } = await opened([APPROVED]);
  const writeNote = change.approveQuietly('alice');
  await expectVerdict(world, change, 'allow');
  world.configure({ datesApprovals: false });
  await expectVerdict(world, change, 'hold', 'evidence-unobserved');
  world.configure({ datesApprovals: true });
  await change.push(LATE);
  writeNote();
  await expectVerdict(world, change, 'wait', 'approval-stale');
});

test('an approval of the same second as the push that follows it is stale', async () => {
  const { world, change } = await opened([APPROVED]);
  await world.clock.atOnce(() => Promise.all([change.review('alice', 'approve'), change.push(LATE)]));
  await expectVerdict(world, change, 'wait', 'approval-stale');
});

test('an approval that a push reset is gone, and one of a head that came back is stale', async () => {
  const { world, change } = await opened([APPROVED]);
  const first = change.head;
  await change.review('alice', 'approve');
  await change.push(LATE);
  change.reset(first);
  await expectVerdict(world, change, 'wait', 'approval-stale');
  world.configure({ resetApprovalsOnPush: true });
  await change.push(LATE);
  await expectVerdict(world, change, 'wait', 'approval-missing');
});

test.each(['merge', 'rebase'])('an approval is carried over a %s only where the policy says so', async (how) => {
  for (const [rule, ...expected] of [
    [APPROVED, 'wait', 'approval-stale'],
    [CARRIED, 'allow'],
  ]) {
    const { world, change } = await opened([rule]);
    world.configure({ resetApprovalsOnPush: true });
    await change.review('alice', 'approve');
    await world.commit({ 'other.txt': 'other\n' });
    change.update(how);
    await expectVerdict(world, change, ...expected);
  }
});

test('an equal patch id carries nothing over a change of white space, or a diff that GitLab withholds', async () => {
  const [inside, outside] = ['    ', ''].map((indent) => ({ 'a.py': `if admin:\n    log()\n${indent}grant()\n` }));
  const { world, change } = await opened([CARRIED], { change: inside });
  world.configure({ resetApprovalsOnPush: true });
  await change.review('alice', 'approve');
  await change.push(outside, { force: true });
  expect(change.request.approvals.size).toBe(1);
  await expectVerdict(world, change, 'wait', 'approval-stale');
  world.configure({ maxPatchBytes: 10 });
  await expectVerdict(world, change, 'hold', 'evidence-unobserved');
});

test.each(['free', 'ultimate'])('on %s, a request for changes outlives a push and a new request', async (tier) => {
  const { world, change } = await opened([APPROVED]);
  world.configure({ tier });
  await change.review('bob', 'request-changes');
  await change.push(LATE);
  change.requestReview('bob');
  await change.review('alice', 'approve');
  await expectVerdict(world, change, 'hold', 'changes-requested');
  await change.dismiss('bob');
  await expectVerdict(world, change, 'allow');
});

test("a comment in a system note's words approves nothing and ends nothing", async () => {
  const { world, change } = await opened([APPROVED]);
  await change.comment('alice', 'approved this merge request');
  await change.review('bob', 'request-changes');
  await change.comment('coder', 'removed review request for @bob');
  await expectVerdict(world, change, 'hold', 'approval-missing', 'changes-requested');
});

test('an objector whom GitLab does not list as a member still holds the change', async () => {
  const { world, change } = await opened([APPROVED]);
  await change.review('outsider', 'approve');
  await change.review('invited', 'request-changes');
  await expectVerdict(world, change, 'hold', 'approval-missing', 'objector-unconfirmed');
});

test('a service account, a committer and a co-author are not independent', async () => {
  const { world, change } = await opened([APPROVED]);
  world.setRole('release-bot', 'maintainer');
  await change.push(LATE, { by: 'bob', author: 'coder' });
  await change.push({ 'b.ts': '2\n' }, { message: 'More\n\nCo-authored-by: A <7-alice@users.noreply.gitlab.com>' });
  for (const who of ['release-bot', 'bob', 'alice']) await change.review(who, 'approve');
  const waiting = messagesOf(await expectVerdict(world, change, 'wait', 'approval-missing'));
  expect(waiting.match(/not a human|wrote commit/g)).toEqual(['not a human', 'wrote commit', 'wrote commit']);
});

test('a request for changes past the first page of notes holds', async () => {
  const { world, change } = await opened([APPROVED]);
  await change.review('alice', 'approve');
  for (let index = 0; index < 210; index++) await change.comment('coder', `Step ${index}.`);
  await expectVerdict(world, change, 'allow');
  await change.review('bob', 'request-changes');
  await expectVerdict(world, change, 'hold', 'changes-requested');
});

test("a reviewer's note counts after its own edit and after a reaction, but not after another's edit", async () => {
  const { world, change } = await opened([GREPTILE]);
  const note = await change.comment('greptile', greptileSummary(5, change.head));
  note.react();
  await expectVerdict(world, change, 'allow');
  await change.push(LATE);
  await note.edit('greptile', greptileSummary(5, change.head));
  await expectVerdict(world, change, 'allow');
  await note.edit('owner', greptileSummary(5, change.head, { summary: 'Fine.' }));
  await expectVerdict(world, change, 'hold', 'review-edited');
});

test('a reaction does not renew a verdict from before a retarget', async () => {
  const { world, change } = await opened([GREPTILE]);
  await world.commit({ 'beta.txt': 'beta\n' }, { branch: 'beta' });
  const note = await change.comment('greptile', greptileSummary(5, change.head));
  await change.retarget('beta');
  note.react();
  await expectVerdict(world, change, 'wait', 'review-stale');
});

test('CODEOWNERS can name a subgroup, a top-level group, a role and an account', async () => {
  const owners = '[Code]\n/src/ @acme/platform/core\n[Docs]\n/docs/ @writers\n[Ops]\n/ops/ @@owner\n[Db]\n/db/ @ci\n';
  const { world, change } = await opened([{ id: 'owners', approvals: { from: ['codeowners'] } }], {
    files: { '.gitlab/CODEOWNERS': owners },
    change: { 'src/a': '1\n', 'docs/a': '2\n', 'ops/a': '3\n', 'db/a': '4\n' },
  });
  world.team('platform/core', ['alice']);
  forge().site.groups.set('writers', [world.user('bob')]);
  for (const who of ['alice', 'bob', 'owner', 'ci']) {
    await expectVerdict(world, change, 'wait', 'approval-missing');
    await change.review(who, 'approve');
  }
  await expectVerdict(world, change, 'allow');
});

test('a group that the token cannot see is unknown', async () => {
  const { world, change } = await opened([{ id: 'team', approvals: { from: ['@acme/secret'] } }]);
  await change.review('alice', 'approve');
  await expectVerdict(world, change, 'hold', 'evidence-unobserved');
});

test.each([
  ['the author removes the reviewer', (change) => change.dismiss('bob', 'coder')],
  ['a bot removes the reviewer', (change) => change.dismiss('bob', 'reviewbot')],
  ['the author asks for a new review', (change) => change.requestReview('bob')],
  ['the author bypasses it', (change) => change.bypassReviews('coder')],
])('a request for changes stands when %s', async (_name, end) => {
  const { world, change } = await opened([APPROVED]);
  await change.review('alice', 'approve');
  await change.review('bob', 'request-changes');
  await end(change);
  expect((await check(change.url, { env: world.env })).verdict).toBe('hold');
  await change.review('bob', 'approve');
  await expectVerdict(world, change, 'allow');
});

test("a reviewer's replies and notes on the diff neither hide its verdict nor give one", async () => {
  const { world, change } = await opened([GREPTILE]);
  const thread = await change.thread('greptile', 'src/app.ts', greptileSummary(5, change.head));
  thread.reply('greptile', greptileSummary(5, change.head));
  await expectVerdict(world, change, 'wait', 'review-missing');
  const summary = await change.comment('greptile', greptileSummary(5, change.head));
  summary.reply('coder', 'Thanks.');
  summary.reply('greptile', 'You are welcome.');
  await change.thread('greptile', 'src/app.ts', 'A small thing.');
  await expectVerdict(world, change, 'allow');
});

test("a reviewer's worse verdict counts though it is only a reply, until a better one follows", async () => {
  const { world, change } = await opened([GREPTILE]);
  await change.comment('greptile', greptileSummary(5, change.head));
  (await change.comment('coder', 'Please look again.')).reply('greptile', greptileSummary(2, change.head));
  expect((await check(change.url, { env: world.env })).verdict).toBe('hold');
  await change.comment('greptile', greptileSummary(5, change.head));
  await expectVerdict(world, change, 'allow');
});
