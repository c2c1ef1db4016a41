// Nobody lifts their own brake, and every hold has a way out.
import { describe, expect, test } from 'vitest';
import { judgePast } from '../../src/core/audit/judge.ts';
import { rewind } from '../../src/core/evidence/rewind.ts';
import { parsePolicy, unobserved } from '../../src/index.ts';
import { commit, evidenceWith, expectUnder, file, H1, minute, review, user } from '../support/evidence.ts';
import { APPROVED, CI, messagesOf, policyText } from '../support/judging.ts';

const AGENTS = { agents: [{ account: 'coder', operators: ['olga'] }, { account: 'helper' }] };
const THREADS = { id: 'threads', threads: {} };
const approval = (login, at, fields = {}) => review(login, 'approved', { at: minute(at), ...fields });
const dismissedBy = (by, fields = {}, at = minute(7)) =>
  review('bob', 'dismissed', { dismissal: { at, was: 'changes-requested', by: by && user(by) }, ...fields });
const thread = (opener, resolver, at = minute(6)) => ({
  resolved: true,
  path: 'src/app.ts',
  opened: { by: user(opener), at },
  resolvedBy: resolver && user(resolver),
});

/** The finding and its causes, of a merge at minute 10. */
async function audited(rules, facts) {
  const past = rewind(evidenceWith({ change: { state: 'merged' }, ...facts }), minute(10));
  const { finding, causes } = judgePast(await parsePolicy(policyText(rules, AGENTS)), past);
  return [finding, ...causes.map(({ cause }) => cause)].join(' ');
}

describe("a person's request for changes that was dismissed", () => {
  const expectCi = expectUnder([CI], AGENTS);
  const commits = [commit({ writers: ['coder', 'wendy'] })];

  test.each(['Coder', 'tidy[bot]', 'helper', 'wendy', 'olga'])('stands if %s dismissed it', async (by) => {
    const facts = { commits, reviews: [approval('alice', 6), dismissedBy(by)] };
    expect(messagesOf(await expectCi(facts, 'hold', 'changes-requested'))).toContain(`dismissal by ${by} does not`);
    expect(await audited([CI], facts)).toBe('premature changes-requested');
  });

  test('stands if a person who opened the pull request dismissed it', () =>
    expectCi({ change: { author: user('dave') }, reviews: [dismissedBy('dave')] }, 'hold', 'changes-requested'));

  test.each([
    ['an independent person dismissed it', [dismissedBy('alice')]],
    ['the objector dismissed it, though they wrote a commit', [dismissedBy('wendy', { author: user('Wendy') })]],
    ['the objector approved', [dismissedBy('coder'), approval('bob', 8)]],
    ['an independent person approved afterwards', [dismissedBy('coder'), approval('alice', 8)]],
    ['the objector is a bot', [dismissedBy('coder', { author: user('lint[bot]') })]],
    ['the objector cannot write', [dismissedBy('coder', { canWrite: false })]],
    ['the evidence is of release 0.1', [dismissedBy(undefined)]],
  ])('has ended if %s', (_how, reviews) => expectCi({ commits, reviews }, 'allow'));

  test.each([
    ['in the second of the dismissal', approval('alice', 7)],
    ['by a bot', approval('tidy[bot]', 8)],
    ['by a writer of its commits', approval('wendy', 8)],
    ['by an operator', approval('olga', 8)],
    ['by an outsider', approval('alice', 8, { canWrite: false })],
    ['by someone whose access is not known', approval('alice', 8, { canWrite: null })],
    ['that was dismissed', approval('alice', 8, { state: 'dismissed' })],
  ])('is not ended by an approval %s', (_which, other) =>
    expectCi({ commits, reviews: [dismissedBy('coder'), other] }, 'hold', 'changes-requested'),
  );

  test('is unknown while it is not known who dismissed it, or who wrote the commits', async () => {
    await expectCi({ reviews: [dismissedBy(null)] }, 'hold', 'dismisser-unknown');
    await expectCi({ reviews: [dismissedBy(null), approval('alice', 8)] }, 'allow');
    await expectCi({ reviews: [dismissedBy('alice')], commits: unobserved('502') }, 'hold', 'evidence-unobserved');
    await expectCi({ reviews: [dismissedBy('coder', { canWrite: null })] }, 'hold', 'objector-unconfirmed');
  });

  test('had to end before the merge', async () => {
    const premature = 'premature changes-requested';
    expect(await audited([CI], { reviews: [dismissedBy('coder'), approval('alice', 8)] })).toBe('clean');
    expect(await audited([CI], { reviews: [dismissedBy('coder'), approval('alice', 11)] })).toBe(premature);
    expect(await audited([CI], { reviews: [dismissedBy('alice', {}, minute(11))] })).toBe(premature);
  });
});

describe('a resolved thread', () => {
  const expectThreads = expectUnder([THREADS], AGENTS);

  test.each(['tidy[bot]', 'Helper', 'coder', null])('of a person is open if %s resolved it', async (resolver) => {
    const threads = [thread('bob', resolver)];
    for (const reviews of [[], [approval('bob', 6)], [approval('alice', 8)]])
      await expectThreads({ threads, reviews }, 'hold', 'threads-open');
    await expectThreads({ threads, reviews: [approval('Bob', 8)] }, 'allow');
  });

  test.each([
    ['a person resolved it', thread('bob', 'alice')],
    ['a bot started it', thread('lint[bot]', 'coder')],
    ['the evidence is of release 0.1', { resolved: true, path: null }],
  ])('is resolved if %s', (_why, resolved) => expectThreads({ threads: [resolved] }, 'allow'));

  test('that was started after the merge is none of its business', async () => {
    expect(await audited([THREADS], { threads: [thread('bob', 'coder', minute(11))] })).toBe('clean');
    expect(await audited([THREADS], { threads: [thread('bob', 'alice')] })).toBe('unknown no-history');
  });
});

describe('an approver who touched the branch', () => {
  const expectOne = expectUnder([APPROVED], AGENTS);
  const merge = (writer, fields = {}) => commit({ sha: H1, author: writer, writers: [writer], merge: true, ...fields });
  const suggestion = { commits: [commit({ writers: ['coder', 'alice'] })] };

  test('counts after merging the base in, if that provably left the patch the same', async () => {
    await expectOne({ commits: [commit(), merge('alice', { cleanBaseMerge: true })] }, 'allow');
    await expectOne({ commits: [commit(), merge('alice')] }, 'wait', 'approval-missing');
  });

  test('waits after their suggestion was applied, and is told why', async () => {
    const { results } = await expectOne(suggestion, 'wait', 'approval-missing');
    expect(results[0]).toMatchObject({ discounted: true, message: expect.stringContaining('applied suggestion') });
    expect((await expectOne({ reviews: [] }, 'wait', 'approval-missing')).results[0].discounted).toBeUndefined();
  });

  test('counts under allow-contributors, but not as author or operator, nor for what governs the gate', async () => {
    const expectLenient = expectUnder([{ id: 'approved', approvals: { 'allow-contributors': true } }], AGENTS);
    await expectLenient(suggestion, 'allow');
    await expectLenient({ ...suggestion, change: { author: user('alice') } }, 'wait', 'approval-missing');
    await expectLenient({ change: { author: user('dave') }, reviews: [review('olga')] }, 'wait', 'approval-missing');
    await expectLenient({ ...suggestion, files: [file('.headlock.yml')] }, 'wait', 'gate-change-unapproved');
  });
});

test.each([
  ['copilot-swe-agent[bot]', { commits: [commit({ writers: ['Copilot'] })] }],
  ['Copilot', { change: { author: user('copilot-swe-agent[bot]') } }],
])('the operator of %s is not independent of its other login', (account, facts) =>
  expectUnder([APPROVED], { agents: [{ account, operators: ['alice'] }] })(facts, 'wait', 'approval-missing'),
);

test('an approver who got write access only after the merge leaves it unknown', async () => {
  const since = (at) => ({ reviews: [approval('alice', 5, { canWriteSince: minute(at) })] });
  expect(await audited([APPROVED], since(1))).toBe('clean');
  expect(await audited([APPROVED], since(10))).toBe('unknown access-unknown');
  expect(await audited([APPROVED], since(20))).toBe('unknown access-unknown');
});

describe('the next step', () => {
  const expectCi = expectUnder([CI]);
  const expectOwners = expectUnder([{ id: 'owners', approvals: { from: 'codeowners' } }]);

  test('gives both ways out where a conflict and an unfinished check look alike', async () => {
    const { results } = await expectCi({ mergeability: 'conflict-or-computing' }, 'wait', 'mergeability-pending');
    expect(results[0].next).toMatch(/Check again.*merge main into it/);
  });

  test.each(['computing', 'conflict-or-computing'])('of a draft that is %s is only to mark it ready', (mergeability) =>
    expectCi({ mergeability, change: { draft: true } }, 'hold', 'change-draft'),
  );

  test.each([
    ['* @bob', /^Ask for an approval/],
    ['* @coder', /^Too few of @coder are independent/],
    ['* bob@example.invalid', /named by login/],
  ])('under the owners %j asks only for an approval that can count', async (codeowners, next) => {
    expect((await expectOwners({ codeowners }, 'wait', 'approval-missing')).results[0].next).toMatch(next);
  });

  test('of an unusable CODEOWNERS can be taken: its repair alone needs only an approval', async () => {
    const repair = { codeowners: null, files: [file('.github/CODEOWNERS')] };
    await expectOwners(repair, 'allow');
    await expectOwners({ ...repair, reviews: [] }, 'wait', 'approval-missing', 'gate-change-unapproved');
    await expectOwners({ ...repair, files: [...repair.files, file('a')] }, 'hold', 'codeowners-unusable');
  });
});
