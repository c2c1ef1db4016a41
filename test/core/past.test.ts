// Evidence read today, of a merge at minute 10. Only what provably stood at that moment makes it clean.
import { expect, test } from 'vitest';
import { addsUpTo, haveSameEffect } from '../../src/core/audit/effect.ts';
import { isGranted, judgePast } from '../../src/core/audit/judge.ts';
import { rewind } from '../../src/core/evidence/rewind.ts';
import { observed, parsePolicy, unobserved } from '../../src/index.ts';
import { evidenceWith, H1, minute, review, run, user } from '../support/evidence.ts';
import { policyText } from '../support/judging.ts';
import { greptilePost, PASSING_FACTS, REQUIREMENTS } from './every-kind.ts';

const [MERGE, LATER] = [minute(10), minute(20)];
const past = (facts) =>
  rewind({ ...evidenceWith({ change: { state: 'merged' }, ...facts }), readAt: minute(60) }, MERGE);

const CI = { checks: { require: 'test' } };
const APPROVED = { approvals: {} };
const SCORED = { review: { by: 'greptile' } };
const LABELLED = { change: { labels: 'safe' } };
const VERIFIED = REQUIREMENTS.find((each) => 'verified' in each);

const red = run('test', 'failure');
const ran = (state, startedAt, completedAt, fields = {}) => run('test', state, { startedAt, completedAt, ...fields });
const beside = (other, fields = {}) => ({ checks: [run('test'), { ...other, name: 'lint', ...fields }] });
const dismissed = (login, dismissal?) => review(login, 'dismissed', { dismissal });
const labelling = (added, at) => ({ label: 'safe', added, by: user('bob'), at });
const verifications = (...edits) => ({
  verifications: {
    ...PASSING_FACTS.verifications,
    results: edits.map((edit) => ({ ...PASSING_FACTS.verifications.results[0], postedAt: minute(6), ...edit })),
  },
});

test.each([
  ['all in order', { all: [CI, APPROVED] }, {}, 'clean'],
  ['a failure that was rerun later', CI, { checks: [red, ran('success', LATER, LATER)] }, 'premature'],
  ['a success that failed on a later rerun', CI, { checks: [run('test'), ran('failure', LATER, LATER)] }, 'clean'],
  ['a run that ended later', CI, beside(ran('success', minute(1), LATER)), 'premature'],
  ['a run that never ended', CI, beside(ran('running', minute(1), null)), 'premature'],
  ['a failure', CI, beside(red), 'premature'],
  [
    'a status that failed, dated only by its end',
    CI,
    beside(ran('failure', null, minute(2), { triggeredAt: null })),
    'premature',
  ],
  ['a suite that was queued', CI, beside(ran('success', LATER, LATER), { suite: 'B', workflow: 'b.yml' }), 'premature'],
  [
    'a suite that is still queued',
    CI,
    beside(ran('running', null, null), { suite: 'B', workflow: 'b.yml' }),
    'premature',
  ],
  ['a job that began later', CI, beside(ran('success', LATER, LATER)), 'unknown'],
  ['a job that was skipped later', CI, beside(ran('skipped', null, LATER)), 'unknown'],
  ['a suite that was set off later', CI, beside(ran('failure', LATER, LATER), { triggeredAt: LATER }), 'clean'],
  ['a success with no time', CI, beside(ran('success', null, null), { triggeredAt: null }), 'unknown'],
  ['a rerun that ended in the second of the merge', CI, { checks: [red, ran('success', minute(5), MERGE)] }, 'unknown'],
  ['an approval of that second', APPROVED, { reviews: [review('alice', 'approved', { at: MERGE })] }, 'unknown'],
  ['an objection of that second', CI, { reviews: [review('bob', 'changes-requested', { at: MERGE })] }, 'unknown'],
  [
    'an objection that was dismissed in that second',
    CI,
    { reviews: [dismissed('bob', { at: MERGE, was: 'changes-requested', by: user('alice') })] },
    'unknown',
  ],
  ['a verdict of that second', SCORED, { comments: [{ ...greptilePost(5), at: MERGE }] }, 'unknown'],
  ['a label of that second', LABELLED, { labels: ['safe'], labelEvents: [labelling(true, MERGE)] }, 'unknown'],
  ['a success that ended in that second', CI, { checks: [ran('success', minute(5), MERGE)] }, 'unknown'],
  ['a failure set off in that second', CI, beside(ran('failure', MERGE, MERGE), { triggeredAt: MERGE }), 'unknown'],
  ['a job that may be the gate', CI, beside(ran('success', minute(1), LATER), { name: 'headlock merge' }), 'unknown'],
  ['a check that the forge requires today', CI, { requiredChecks: [{ name: 'lint' }] }, 'unknown'],
  ['unread checks', CI, { checks: unobserved('cut') }, 'unknown'],
  ['a later approval', APPROVED, { reviews: [review('alice', 'approved', { at: LATER })] }, 'premature'],
  [
    'an approval dismissed in time',
    APPROVED,
    { reviews: [dismissed('alice', { at: minute(6), was: 'approved' })] },
    'premature',
  ],
  [
    'an objection dismissed later',
    CI,
    { reviews: [dismissed('bob', { at: LATER, was: 'changes-requested' })] },
    'premature',
  ],
  ['a dismissal with no date', CI, { reviews: [review('alice'), dismissed('bob')] }, 'unknown'],
  ['unread reviews', CI, { reviews: unobserved('cut') }, 'unknown'],
  [
    'an approval before the head',
    APPROVED,
    { history: { headArrivedAt: minute(6), baseChangedAt: null } },
    'premature',
  ],
  [
    'an approval before a retarget',
    APPROVED,
    { history: { headArrivedAt: null, baseChangedAt: minute(6) } },
    'premature',
  ],
  [
    'an approver outside the team today',
    { approvals: { from: '@acme/core' } },
    { teams: [{ name: '@acme/core', members: observed([]) }] },
    'unknown',
  ],
  ['a score', SCORED, { comments: [greptilePost(5)] }, 'clean'],
  ['a later score', SCORED, { comments: [{ ...greptilePost(5), at: LATER }] }, 'premature'],
  ['a score edited later', SCORED, { comments: [{ ...greptilePost(5), editedAt: LATER }] }, 'unknown'],
  ['a label', LABELLED, { labels: ['safe'], labelEvents: [labelling(true, minute(5))] }, 'clean'],
  ['a later label', LABELLED, { labels: ['safe'], labelEvents: [labelling(true, LATER)] }, 'premature'],
  [
    'a label that came and went later',
    LABELLED,
    { labelEvents: [labelling(false, minute(30)), labelling(true, LATER)] },
    'premature',
  ],
  [
    'the same, listed in order',
    LABELLED,
    { labelEvents: [labelling(true, LATER), labelling(false, minute(30))] },
    'premature',
  ],
  ['a thread that is resolved today', { threads: {} }, { threads: [{ resolved: true, path: null }] }, 'unknown'],
  ["today's protection", { protections: {} }, { protection: PASSING_FACTS.protection }, 'unknown'],
  ['a verified head', VERIFIED, verifications({}), 'clean'],
  ['a pass posted later', VERIFIED, verifications({ postedAt: LATER }), 'unknown'],
  ['a pass that was never posted', VERIFIED, verifications({ postedAt: null }), 'unknown'],
  [
    'a denial posted later',
    VERIFIED,
    verifications({}, { verdict: 'deny', at: minute(7), postedAt: LATER }),
    'unknown',
  ],
])('%s', async (_case, rule, facts, finding) => {
  const policy = await parsePolicy(policyText([{ id: 'rule', ...rule }]));
  expect(judgePast(policy, past(facts)).finding).toBe(finding);
});

test('both views must allow', async () => {
  const policy = await parsePolicy(policyText([{ id: 'rule', ...CI }]));
  expect(judgePast(policy, { ...past({}), lenient: past({ checks: [red] }).lenient }).finding).toBe('unknown');
});

test('an approval is not carried by patches that were read for later verdicts', async () => {
  const policy = await parsePolicy(policyText([{ id: 'rule', approvals: { carry: true } }]));
  const patches = { head: 'same', reviewed: [{ review: 1, commit: H1, digest: 'same' }] };
  const findingWith = (...others) =>
    judgePast(policy, past({ patches, reviews: [review('alice', 'approved', { commit: H1 }), ...others] })).finding;
  expect([findingWith(), findingWith(review('bob', 'approved', { at: LATER }))]).toEqual(['clean', 'unknown']);
});

test('a waiver and a grant count only as they stood', async () => {
  const waivers = [{ id: 'w', label: 'safe', rules: 'rule', by: 'bob', for: '1h' }];
  const grants = [{ id: 'g', when: { labels: 'safe' }, until: '2099-01-01' }];
  const policy = await parsePolicy(policyText([{ id: 'rule', ...APPROVED }], { waivers, grants }));
  const judged = (...labelEvents) => {
    const views = past({ reviews: [], labels: ['safe'], labelEvents });
    return [judgePast(policy, views).finding, isGranted(policy, views)];
  };
  expect(judged(labelling(true, minute(5)))).toEqual(['clean', true]);
  expect(judged(labelling(true, LATER))).toEqual(['premature', false]);
  expect(judged(labelling(true, minute(-5)), labelling(false, LATER), labelling(true, minute(30)))).toEqual([
    'premature',
    true,
  ]);
});

const diff = (path, body) => `diff --git a/${path} b/${path}\n${body}\n`;
const edit = (path, lines, ids = '1111111..2222222', size = '-1 +1') =>
  diff(path, `index ${ids} 100644\n--- a/${path}\n+++ b/${path}\n@@ ${size} @@\n${lines}`);
const binary = (ids) => diff('a', `index ${ids} 100644\nBinary files a/a and b/a differ`);
const mode = (to) => diff('a', `old mode 100644\nnew mode ${to}`);
const EDIT = edit('a', '-x\n+y');
const MOVED = '3333333..4444444';

test.each([
  [EDIT, EDIT, true],
  [EDIT, edit('a', '-x\n+y', MOVED), true],
  [EDIT, edit('a', '-x\n+y', '11111119..22222229'), true],
  [EDIT, edit('a', '-x\n+y', '1111111..4444444'), false],
  [EDIT, edit('a', '-x\n+z', MOVED), false],
  [EDIT, edit('a', '-y\n+x', MOVED), false],
  [EDIT, edit('a', ' x\n+y', MOVED, '-1 +1,2'), false],
  [EDIT, edit('a', '-x\n+y\n+z \\', MOVED, '-1 +1,2'), false],
  [EDIT, edit('b', '-x\n+y'), false],
  [EDIT, EDIT + edit('b', '-x\n+y'), false],
  [EDIT + edit('b', '-x\n+y'), EDIT, false],
  [binary('1111111..2222222'), binary('1111111..2222222'), true],
  [binary('1111111..2222222'), binary('1111111..3333333'), false],
  [binary('1111111..2222222'), binary('3333333..2222222'), false],
  [binary('1111111..2222222'), binary('2222222..1111111'), false],
  [mode('100755'), mode('120000'), false],
])('diffs %# have the same effect, or not', (judged, landed, isSame) =>
  expect(haveSameEffect(judged, landed)).toBe(isSame),
);

const FIRST = edit('a', '-x\n+z', '1111111..5555555');
const created = (ids, line) =>
  diff('a', `new file mode 100644\nindex ${ids}\n--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n${line}`);

test.each([
  ['two steps', [FIRST, edit('a', '-z\n+y', '5555555..2222222')], EDIT, true],
  ['a new file', [created('0000000..1111111', '+x'), EDIT], created('0000000..2222222', '+y'), true],
  ['a line that lands elsewhere', [FIRST, edit('a', '-z\n+y', '5555555..6666666')], EDIT, false],
  ['other lines under the same ids', [FIRST, edit('a', '-z\n+w', '5555555..2222222')], EDIT, false],
  ['another file', [FIRST, edit('b', '-z\n+y', '5555555..2222222')], EDIT, false],
  ['a change of mode besides', [EDIT, mode('100755')], EDIT, false],
])('a series adds up to the whole, or not: %s', (_case, series, whole, isSame) =>
  expect(addsUpTo(series, whole)).toBe(isSame),
);
