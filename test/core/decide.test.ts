import { describe, expect, test } from 'vitest';
import { coverageOf } from '../../src/core/policy/grants.ts';
import { observed, parsePolicy, unobserved } from '../../src/index.ts';
import { evidenceWith, file, H1, minute, review, run, expectUnder, user } from '../support/evidence.ts';
import { APPROVED, CI, messagesOf, policyText } from '../support/judging.ts';

const expectCi = expectUnder([CI]);

describe('always in force', () => {
  test.each([
    [{ change: { state: 'merged' } }, 'hold', 'change-not-open'],
    [{ change: { draft: true } }, 'hold', 'change-draft'],
    [{ branchTip: H1 }, 'hold', 'head-moved'],
    [{ mergeability: 'conflict' }, 'hold', 'merge-conflict'],
    [{ mergeability: 'computing' }, 'wait', 'mergeability-pending'],
    [{ files: unobserved('cut') }, 'hold', 'evidence-unobserved'],
    [{ reviews: unobserved('cut') }, 'hold', 'evidence-unobserved'],
  ])('%j gives %s', (facts, verdict, code) => expectCi(facts, verdict, code));

  test.each([
    '.headlock.yml',
    '.github/workflows/ci.yml',
    '.github/actions/setup/action.yml',
    '.gitea/workflows/ci.yaml',
    '.gitlab-ci.yml',
    '.circleci/config.yml',
    'docs/CODEOWNERS',
    'CODEOWNERS',
    'greptile.json',
    'pkg/.greptile/rules.md',
    '.coderabbit.yaml',
    'pkg/AGENTS.md',
  ])('a change to %s, or a rename away from it, needs a human', async (path) => {
    const reviews = [review('helper[bot]')];
    await expectCi({ files: [file(path)], reviews }, 'wait', 'gate-change-unapproved');
    await expectCi({ files: [file('old.txt', { previousPath: path })], reviews }, 'wait', 'gate-change-unapproved');
    await expectCi({ files: [file(path)] }, 'allow');
  });
});

describe('when, any and all', () => {
  const guard = { id: 'auth', when: { paths: ['auth/**'] }, approvals: { from: 'bob' } };

  test('a policy of which no rule applies holds', () => expectUnder([guard])({}, 'hold', 'no-rule-applies'));

  test('a when that cannot be evaluated is unknown, never skipped', () =>
    expectUnder([CI, { ...guard, when: { labels: 'risky' } }])(
      { labels: unobserved('cut') },
      'hold',
      'evidence-unobserved',
    ));

  test('a symlink does not switch off a rule whose when is only-paths', () =>
    expectUnder([CI, { ...guard, when: { 'only-paths': 'src' } }])(
      { specialFiles: [{ path: 'src/app.ts', kind: 'symlink' }] },
      'wait',
      'approval-missing',
    ));

  test('a false author condition does not vanish from an all', async () => {
    const tests = { checks: { require: 'test' } };
    const expectEither = expectUnder([
      {
        id: 'either',
        any: [
          { all: [tests, { approvals: { from: 'owner' } }] },
          { all: [{ change: { authors: 'dependabot[bot]' } }, tests] },
        ],
      },
    ]);
    await expectEither({ reviews: [] }, 'wait', 'approval-missing', 'author-unlisted');
    await expectEither(
      { reviews: [], change: { author: user('dependabot') } },
      'wait',
      'approval-missing',
      'author-unlisted',
    );
    await expectEither({ reviews: [], change: { author: user('dependabot[bot]') } }, 'allow');
  });

  test('a code change is not safe, and neither is an empty one or a rename into the safe paths', async () => {
    const expectSafe = expectUnder([
      {
        id: 'reviewed',
        any: [{ approvals: {} }, { change: { 'only-paths': ['docs/**', 'tests/**', '!docs/conf.py'] } }],
      },
    ]);
    await expectSafe({ reviews: [], files: [file('docs/.hidden/a.md')] }, 'allow');
    for (const files of [[file('client.py')], [file('docs/a', { previousPath: 'a' })], [file('docs/conf.py')]]) {
      await expectSafe({ reviews: [], files }, 'wait', 'approval-missing', 'paths-outside');
    }
    await expectSafe(
      { reviews: [], files: [] },
      'wait',
      'approval-missing',
      'empty-change-unapproved',
      'paths-outside',
    );
  });

  test('size limits include their edge', async () => {
    const expectSmall = expectUnder([{ id: 'small', change: { 'max-lines': 5, 'max-files': 1 } }]);
    await expectSmall({ files: [file('a', { additions: 2, deletions: 3 })] }, 'allow');
    await expectSmall({ files: [file('a', { additions: 2, deletions: 4 })] }, 'hold', 'too-many-lines');
  });

  test('the most severe result comes first', async () => {
    const { results } = await expectUnder([APPROVED, { id: 'threads', threads: {} }, CI])(
      { reviews: [], threads: unobserved('cut'), checks: [run('test', 'failure')] },
      'hold',
      'approval-missing',
      'check-failed',
      'evidence-unobserved',
    );
    expect(results.slice(0, 4).map(({ status }) => status)).toEqual(['failed', 'unknown', 'pending', 'passed']);
  });
});

describe('waivers', () => {
  const waiver = { id: 'hotfix', label: 'hotfix', rules: ['approved'], by: ['bob', '@acme/oncall'], for: '1h' };
  const expectWaivable = expectUnder([CI, APPROVED], { waivers: [waiver] });
  const applied = (fields = {}) => ({ label: 'hotfix', added: true, by: user('bob'), at: minute(3), ...fields });
  const labelled = (...labelEvents) => ({ reviews: [], labels: ['hotfix'], labelEvents });

  test('waive only the rules named, say so, and say until when', async () => {
    const decision = await expectWaivable(labelled(applied()), 'allow');
    expect(decision.results.find(({ id }) => id === 'approved')).toMatchObject({
      code: 'waived',
      message: expect.stringContaining('bob applied'),
    });
    expect(decision.retryAt).toBe(minute(63));
    await expectWaivable({ ...labelled(applied()), checks: [run('test', 'failure')] }, 'hold', 'check-failed');
    await expectWaivable(
      { ...labelled(applied({ by: user('owner') })), teams: [{ name: '@acme/oncall', members: observed(['owner']) }] },
      'allow',
    );
  });

  test.each([
    ['applied by someone else', labelled(applied({ by: user('coder') })), 'coder is not known'],
    [
      'reapplied by someone else',
      labelled(applied(), applied({ by: user('coder'), at: minute(4) })),
      'coder is not known',
    ],
    ['applied before a push', labelled(applied({ at: minute(-1) })), 'before the head'],
    [
      'of a head that nothing dates',
      { ...labelled(applied()), history: { headArrivedAt: null, baseChangedAt: null } },
      'not yet known when the head was pushed',
    ],
    ['past its time', { ...labelled(applied()), now: minute(63) }, 'it ended'],
    [
      'spelled in another case',
      { ...labelled(), labels: labelled().labels.map((name) => name.toUpperCase()) },
      'letter case',
    ],
    ['with no record', labelled(), 'nothing records'],
    ['removed', labelled(applied(), applied({ added: false })), 'was removed'],
    ['on a renamed label', labelled(applied({ editedSince: true })), 'was edited'],
    ['on a label that the policy does not bind by id', labelled(applied({ labelId: 4 })), 'label-id'],
    ['with unreadable events', { ...labelled(), labelEvents: unobserved('cut') }, 'Could not read'],
  ])('one %s is void, with the reason', async (_case, facts, why) => {
    expect(messagesOf(await expectWaivable(facts, 'wait', 'approval-missing'))).toContain(why);
  });

  test('events alone waive nothing once the label is gone', () =>
    expectWaivable({ ...labelled(applied()), labels: [] }, 'wait', 'approval-missing'));
});

describe('grants', () => {
  const grants = [{ id: 'docs', when: { 'only-paths': ['docs/**', '*.yml'] }, until: '2027-01-04' }];
  const coverage = async (facts, now = minute(10)) =>
    coverageOf(await parsePolicy(policyText([CI], { grants })), evidenceWith(facts), now);
  const docs = { files: [file('docs/a.md')] };

  test('one covers its changes to the end of its last day', async () => {
    expect((await coverage(docs, '2027-01-04T23:59:59Z')).grants).toHaveLength(1);
    expect(await coverage(docs, '2027-01-05T00:00:00Z')).toMatchObject({
      grants: [],
      outcome: { code: 'grant-expired' },
    });
  });

  test.each([
    [{}, 'paths-outside'],
    [{ files: [file('.headlock.yml')] }, 'grant-policy-change'],
    [{ files: unobserved('cut') }, 'evidence-unobserved'],
    [{ ...docs, specialFiles: [{ path: 'docs/a.md', kind: 'symlink' }] }, 'file-kind'],
    [{ ...docs, specialFiles: unobserved('cut') }, 'evidence-unobserved'],
  ])('none covers %j', async (facts, code) =>
    expect(await coverage(facts)).toMatchObject({ grants: [], outcome: { code } }),
  );
});
