// As near-misses.test.ts, for floors and the less common rules.
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { compilePolicy } from '../../src/core/policy/policy.ts';
import { fileSource } from '../../src/core/policy/source.ts';
import { decide, observed, parsePolicy, unobserved } from '../../src/index.ts';
import { commit, evidenceWith, expectUnder, file, H1, minute, run, user } from '../support/evidence.ts';
import { CI, expectDecision, policyText } from '../support/judging.ts';
import { PASSING_FACTS, REQUIREMENTS } from './every-kind.ts';

const usual = (kind) => REQUIREMENTS.find((each) => kind in each);
const expectRule = (rule, facts, expected) =>
  expectUnder([{ id: 'rule', ...rule }])({ ...PASSING_FACTS, ...facts }, ...expected);

const [RECORD] = PASSING_FACTS.trackRecords;
const tallied = (fields) => ({ trackRecords: [{ ...RECORD, tally: observed({ ...RECORD.tally.value, ...fields }) }] });

test.each([
  [{ cohort: 'other' }, {}, 'evidence-unobserved'],
  [{}, { until: minute(11) }, 'evidence-unobserved'],
  [{}, { until: minute(-51) }, 'evidence-unobserved'],
  [{ measure: 'rate' }, { outcomes: { passed: 89, total: 100 } }, 'track-record-low'],
  [{ measure: 'rate' }, { unjudged: 20 }, 'track-record-incomplete'],
])('a track record under %j with %j holds', (options, tally, code) =>
  expectRule({ 'track-record': { ...usual('track-record')['track-record'], ...options } }, tallied(tally), [
    'hold',
    code,
  ]),
);

const [TRANSITION] = PASSING_FACTS.transitions;
const counted = (before, after) => [{ text: 'text', before, after, in: [] }];

test.each([
  [{ add: counted(1, 1) }, 'transition-not-added'],
  [{ remove: counted(2, 1) }, 'transition-not-removed'],
  [{ remove: counted(0, 0) }, 'transition-nothing-to-remove'],
  [{ outside: ['a'] }, 'transition-out-of-scope'],
  [{ plan: { revision: H1, drifted: ['a'] } }, 'transition-other-source'],
])('a transition with %j holds', (fields, code) => {
  const comparison = observed({ ...TRANSITION.comparison.value, ...fields });
  return expectRule(usual('transition'), { transitions: [{ ...TRANSITION, comparison }] }, ['hold', code]);
});

test("one transition's comparison does not answer for another", () =>
  expectRule({ transition: { add: 'other(' } }, {}, ['hold', 'evidence-unobserved']));

const [PASS] = PASSING_FACTS.verifications.results;

test.each([
  [[{ ...PASS, head: H1 }], 'wait', 'verify-stale'],
  [[PASS, { ...PASS, verdict: 'deny' }], 'hold', 'verify-denied'],
  [[{ ...PASS, verdict: 'deny' }, PASS], 'hold', 'verify-denied'],
])('verify results %# give %s', (results, ...expected) =>
  expectRule(usual('verified'), { verifications: { ...PASSING_FACTS.verifications, results } }, expected),
);

test.each([
  ['openThreads == 0', { threads: [{ resolved: false, path: null }] }],
  ['openThreads > 0', { threads: [{ resolved: true, path: null }] }],
  ['files.all(f, f.previousPath != "auth")', { files: [file('a', { previousPath: 'auth' })] }],
  ['commits.all(c, c.signedBy != "coder")', { commits: [commit({ signedBy: 'coder' })] }],
  ['checks.all(c, c.workflow != "ci.yml")', {}],
  ['checks.size() > 0', { checks: [run('headlock', 'success', { own: true })] }],
])('%s can be false', (expr, facts) => expectRule({ expr }, facts, ['hold', 'expr-false']));

test('a freeze lasts to the minute', () =>
  expectRule({ freeze: { zone: 'UTC', dates: [{ from: '2027-01-04 12:09', to: '2027-01-04 12:11' }] } }, {}, [
    'wait',
    'frozen',
  ]));

describe('dependencies, up to a patch', () => {
  const by = 'dependabot[bot]';
  const updating = (login, message) => ({
    change: { author: user(login) },
    reviews: [],
    commits: [commit({ message, author: login, signedBy: login })],
  });
  const bump = (name, to) => `Updates \`${name}\` from 1.0.0 to ${to}\n`;
  const TABLE = '| datasource | package | from | to |\n| --- | --- | --- | --- |\n';
  const row = (to) => `| npm | left | 1.0.0 | ${to} |`;

  test.each([
    [bump('left', '1.0.1'), ['allow']],
    [bump('left', '1.1.0'), ['wait', 'bump-too-large']],
    [bump('left', '2.0.0') + bump('right', 'next'), ['wait', 'bump-too-large']],
    [`${bump('left', '1.0.1')}- dependency-name: hidden`, ['wait', 'bump-unreadable']],
    [`${TABLE}${row('2.0.0')} \n${row('1.0.1')}`, ['wait', 'bump-too-large']],
    [`${TABLE}${row('2.0.0')}\n${`${row('1.0.1')}\n`.repeat(3)}`, ['wait', 'bump-too-large']],
  ])('%j gives %j', (message, expected) => expectRule({ dependencies: { by } }, updating(by, message), expected));

  test('another account that signs its own bump is no such bot', () =>
    expectRule({ dependencies: { by } }, updating('coder', bump('left', '1.0.1')), ['hold', 'dependency-foreign']));
});

const LEDGER = { ledger: 'author', 'min-rate': 0.9 };

test.each([
  [{ threads: {}, approvals: {} }, 'more than one requirement'],
  [{ freeze: { zone: 'UTC', weekly: [{ from: 'Fri 16:00', to: 'Fri 16:00' }] } }, 'Starts when it ends'],
  [{ 'track-record': { ...LEDGER, scores: 's.csv' } }, 'exactly one source'],
  [{ 'track-record': { ...LEDGER, mlflow: { experiment: 1, assessment: 'a' } } }, 'exactly one source'],
  [{ 'track-record': { ...LEDGER, labeller: 'human' } }, 'Does not apply'],
  [{ 'track-record': { ...LEDGER, cohort: { repo: 'a/b', model: 'm' } } }, 'only the field'],
  [{ 'track-record': { ...LEDGER, cohort: { model: 'm' } } }, 'only the field'],
  [{ change: {} }, 'Names no condition'],
  [{ change: { paths: '{a,b}'.repeat(10) } }, 'too many alternatives'],
  [{ change: { paths: '“auth”' } }, 'curly quote'],
  [{ change: { paths: '@(auth|keys)' } }, 'Extended globs'],
  [{ change: { paths: 'auth\\keys' } }, 'backslash'],
  [{ change: { paths: '**.pem' } }, 'stand alone'],
  [{ change: { paths: 'auth/*, keys/*' } }, 'several globs'],
  [{ transition: { plan: './plan.yml' } }, 'Not a path'],
  [{ transition: {} }, 'either texts or a plan'],
  [{ transition: { add: 'a', plan: 'p.yml' } }, 'either texts or a plan'],
  [{ transition: { add: 'a', 'work-unit': 'w.yml' } }, 'goes with a plan'],
  [{ transition: { plan: 'p.yml', 'work-unit': 'w.yml', paths: 'src' } }, 'goes with a plan'],
])('%j is refused, not half applied', (rule, message) =>
  expect(parsePolicy(policyText([{ id: 'rule', ...rule }]))).rejects.toThrow(message),
);

test.each([
  [usual('track-record'), 'scores.jsonl'],
  [{ transition: { plan: 'plan.yml', 'work-unit': 'unit.yml' } }, 'plan.yml'],
  [{ transition: { plan: 'plan.yml', 'work-unit': 'unit.yml' } }, 'unit.yml'],
])('under %j, %s governs the gate', async (rule, path) => {
  const { needs } = await parsePolicy(policyText([{ id: 'rule', ...rule }]));
  expect(needs.gateFiles.governs('acme/shop')(path)).toBe(true);
});

test('two rules cannot share the id that a waiver names', () =>
  expect(parsePolicy(policyText([CI, CI]))).rejects.toThrow('used twice'));

test('an allow ends with the first freeze to begin', async () => {
  const from = (day) => ({
    id: `f${day}`,
    freeze: { zone: 'UTC', dates: [{ from: `2027-01-${day}`, to: '2027-02-01' }] },
  });
  const { retryAt } = await expectUnder([from(20), from(10), from(30)])({}, 'allow');
  expect(retryAt).toBe('2027-01-10T00:00:00.000Z');
});

describe('floors', () => {
  const pinOf = (text, path, fields = {}) => ({
    repo: 'acme/policies',
    path,
    commit: H1,
    sha256: sha256(text),
    ...fields,
  });
  const compiled = (pins, fetch) =>
    compilePolicy(fileSource('p.yml', policyText([CI], { extends: pins })), { fetch: async (pin) => fetch(pin) });
  const expectPolicy = (policy, ...expected) => expectDecision(decide(policy, evidenceWith(), minute(10)), ...expected);
  const BASE_POLICY = policyText([CI]);

  test.each([
    [observed(`${BASE_POLICY}\n`), 'floor-pin-mismatch'],
    [unobserved('404'), 'evidence-unobserved'],
  ])('one bad copy of two holds, in either order and when replayed: %#', async (bad, code) => {
    for (const paths of [
      ['bad.yml', 'good.yml'],
      ['good.yml', 'bad.yml'],
    ]) {
      const pins = paths.map((path) => pinOf(BASE_POLICY, path));
      const policy = await compiled(pins, ({ path }) => (path === 'bad.yml' ? bad : observed(BASE_POLICY)));
      expectPolicy(policy, 'hold', code);
      expectPolicy(await compilePolicy(policy.source), 'hold', code);
    }
  });

  test.each([
    [{ type: 'list', 'one-of': ['flaky'] }, ['flaky', 'lint'], 'floor-parameter'],
    [{ type: 'text', max: 3 }, 'flaky', 'floor-invalid'],
  ])('a parameter %j is not bound to %j', async (name, value, code) => {
    const text = policyText([{ id: 'ci', checks: { ignore: '$name' } }], { parameters: { name } });
    expectPolicy(await compiled([pinOf(text, 'f.yml', { with: { name: value } })], () => observed(text)), 'hold', code);
  });

  test('only $name stands for a parameter', async () => {
    const text = policyText([{ id: 'ci', checks: { require: ['lint'] } }], { parameters: { int: { type: 'text' } } });
    const policy = await compiled([pinOf(text, 'f.yml', { with: { int: 'test' } })], () => observed(text));
    expectPolicy(policy, 'wait', 'check-missing');
  });
});
