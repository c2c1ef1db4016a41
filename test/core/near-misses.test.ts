// Changes that are one fact away from an allow. Each case stops a mutant that the other tests of the core let through.
import { describe, expect, test } from 'vitest';
import { coverageOf } from '../../src/core/policy/grants.ts';
import { compilePolicy } from '../../src/core/policy/policy.ts';
import { repositorySource } from '../../src/core/policy/source.ts';
import { pathGlobs } from '../../src/core/text/glob.ts';
import { decide, observed, parsePolicy, unobserved } from '../../src/index.ts';
import { evidenceWith, expectUnder, file, H1, minute, review, run, user } from '../support/evidence.ts';
import { APPROVED, CI, expectDecision, policyText } from '../support/judging.ts';

const objection = review('alice', 'changes-requested');

test.each([
  ['a closed change', CI, { change: { state: 'closed' } }, 'hold', 'change-not-open'],
  [
    'a comment after an objection',
    CI,
    { reviews: [objection, review('alice', 'commented', { at: minute(6) })] },
    'hold',
    'changes-requested',
  ],
  [
    'an approval that ties with an objection',
    CI,
    { reviews: [objection, review('alice')] },
    'hold',
    'changes-requested',
  ],
  [
    'an approval from before the base changed',
    APPROVED,
    { history: { headArrivedAt: minute(0), baseChangedAt: minute(6) } },
    'wait',
    'approval-stale',
  ],
  ['a read that can be tried again', CI, { branchTip: unobserved('429', minute(20)) }, 'hold', 'evidence-unobserved'],
  ['a fork', { change: { fork: false } }, { change: { fork: true } }, 'hold', 'fork-mismatch'],
  [
    'a symlink under only-paths and another condition',
    { change: { 'only-paths': 'src', 'max-files': 1 } },
    { specialFiles: [{ path: 'src/app.ts', kind: 'symlink' }] },
    'hold',
    'file-kind',
  ],
  ['an open thread', { threads: {} }, { threads: [{ resolved: false, path: null }] }, 'hold', 'threads-open'],
  [
    'the approval of an account that a nested rule reads as a machine',
    { all: [{ approvals: {} }, { review: { by: 'alice' } }] },
    {},
    'wait',
    'approval-missing',
  ],
])('%s is stopped', (_case, rule, facts, verdict, code) =>
  expectUnder([{ id: 'rule', ...rule }])(facts, verdict, code),
);

describe('waivers', () => {
  const waivers = [{ id: 'hotfix', label: 'hotfix', rules: 'approved', by: 'bob', for: '1h' }];
  const labelled = (label) => ({
    reviews: [],
    labels: ['hotfix'],
    labelEvents: [{ label, added: true, by: user('bob'), at: minute(3) }],
  });

  test('another label from the right person waives nothing', () =>
    expectUnder([APPROVED], { waivers })(labelled('bug'), 'wait', 'approval-missing'));

  test('a rule that does not apply is not waived into a pass', () =>
    expectUnder([{ ...APPROVED, when: { paths: 'auth' } }], { waivers })(
      labelled('hotfix'),
      'hold',
      'no-rule-applies',
    ));

  test('a rule that answers one requirement among others cannot be waived', () =>
    expectUnder([{ ...APPROVED, satisfies: ['R-1', 'R-2'] }], { waivers, requires: 'R-1' })(
      labelled('hotfix'),
      'wait',
      'approval-missing',
    ));
});

test.each([
  [observed({ commit: H1, text: null, found: [] }), 'allow'],
  [
    observed({ commit: H1, text: policyText([{ id: 'two', approvals: { count: 2 } }]), found: ['.headlock.yml'] }),
    'wait',
    'approval-missing',
  ],
  [observed({ commit: H1, text: '', found: ['.headlock.yml'] }), 'hold', 'policy-invalid'],
  [unobserved('502'), 'hold', 'evidence-unobserved'],
])('only an absent file gives the built-in policy: %j', async (read, ...expected) => {
  const policy = await compilePolicy(repositorySource(read));
  const decision = expectDecision(decide(policy, evidenceWith(), new Date(minute(10))), ...expected);
  expect(decision.decidedAt).toBe(minute(10));
});

test('no grant covers the CODEOWNERS that a rule reads', async () => {
  const grants = [{ id: 'all', until: '2099-01-01' }];
  const policy = await parsePolicy(policyText([{ id: 'owners', approvals: { from: 'codeowners' } }], { grants }));
  expect(coverageOf(policy, evidenceWith(), minute(10)).grants).toHaveLength(1);
  expect(coverageOf(policy, evidenceWith({ files: [file('CODEOWNERS')] }), minute(10)).grants).toEqual([]);
});

test.each([
  ['[!a]', '!', true],
  ['[a-c]', 'd', false],
])('the class %s on %s is %s', (pattern, path, expected) => expect(pathGlobs([pattern])(path)).toBe(expected));

describe('CODEOWNERS, when alice has approved', () => {
  const expectOwners = (count) => expectUnder([{ id: 'owners', approvals: { from: 'codeowners', count } }]);

  test.each([
    ['github', '* @bob # not @alice'],
    ['github', '* @bob #not @alice'],
    ['github', '* @bob\n  # A comment'],
    ['github', '* @bob\n*.md @alice'],
    ['gitlab', '/src/ @bob'],
    ['gitlab', '* @bob\n  [Code]\n* @alice'],
  ])('on %s, %j needs bob', (forge, codeowners) =>
    expectOwners(1)({ change: { forge }, codeowners }, 'wait', 'approval-missing'),
  );

  test('a count of two needs two owners', async () => {
    const facts = (second) => ({ codeowners: '* @alice @bob', reviews: [review('alice'), review(second)] });
    await expectOwners(2)(facts('carol'), 'wait', 'approval-missing');
    await expectOwners(2)(facts('bob'), 'allow');
  });
});

describe('checks', () => {
  const lint = run('lint', 'success', { workflow: 'lint.yml' });
  const laterSkip = run('test', 'skipped', { suite: 'C', startedAt: minute(5) });
  const undated = { startedAt: null, completedAt: null, triggeredAt: null };
  const red = run('test', 'failure');

  test.each([
    ['a failure that is not optional', [run('test', 'failure', { optional: false })]],
    ['a failure beside a skip, then a suite of skips', [red, run('docs', 'skipped'), laterSkip]],
    ['a failure beside a success, then a suite of skips', [red, run('docs'), laterSkip]],
    ['a failure in one of two suites, then a suite of skips', [red, run('docs', 'success', { suite: 'B' }), laterSkip]],
    ['a failure, and a success that nothing dates', [red, run('test', 'success', { ...undated, sequence: 2 })]],
    [
      'a failure after a skip that only its end dates',
      [red, run('test', 'skipped', { ...undated, completedAt: minute(0) })],
    ],
    [
      'a failure after a skip that only its trigger dates',
      [red, run('test', 'skipped', { ...undated, triggeredAt: minute(0) })],
    ],
    ['a failure with the higher sequence', [run('test', 'success', { sequence: 1 }), { ...red, sequence: 2 }]],
  ])('%s is red, in either order', async (_case, runs) => {
    for (const checks of [runs, runs.toReversed()])
      await expectUnder([{ id: 'ci', checks: {} }])({ checks: [lint, ...checks] }, 'hold', 'check-failed');
  });

  test.each([
    [{ 'include-optional': true }, { checks: [lint, { ...red, optional: true }] }, 'hold', 'check-failed'],
    [{ require: [{ name: 'test', app: 7 }] }, {}, 'wait', 'check-missing'],
    [
      {},
      { checks: [lint, run('test', 'neutral')], requiredChecks: [{ name: null, workflow: 'ci.yml' }] },
      'wait',
      'check-missing',
    ],
    [
      {},
      { checks: [lint, run('test', 'skipped')], requiredChecks: [{ name: '{test,li*}', glob: true }] },
      'hold',
      'check-skipped',
    ],
    [
      {},
      {
        checks: [lint, run('test', 'skipped'), run('headlock', 'running', { own: true })],
        requiredChecks: [{ name: '*', glob: true }],
      },
      'hold',
      'check-skipped',
    ],
  ])('%j, case %#, is not met', (checks, facts, verdict, code) =>
    expectUnder([{ id: 'ci', checks }])(facts, verdict, code),
  );

  test("a rerun of a suite from before the retarget is not dated by a newer suite's run", () =>
    expectUnder([CI])(
      {
        history: { headArrivedAt: minute(0), baseChangedAt: minute(3) },
        checks: [
          run('test', 'running', { suite: 'B', triggeredAt: minute(4), startedAt: minute(4) }),
          run('test', 'success', { startedAt: minute(5) }),
        ],
      },
      'wait',
      'check-stale',
    ));
});
