import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byDimension, DIMENSIONS, PROFILES, STATUSES } from '../../src/features/verify/core/verification/dimensions.ts';
import { judge } from '../../src/features/verify/core/verification/judge.ts';
import { readOutput } from '../../src/features/verify/core/verification/outputs.ts';
import { argumentsOf, parseVerifyPolicy } from '../../src/features/verify/core/verification/policy.ts';
import { MINIMAL } from './run.ts';

const policyOf = (more = {}) => parseVerifyPolicy(JSON.stringify({ ...MINIMAL, ...more }), 'verify.yml');
const read = (output, printed, exitCode = 0) =>
  readOutput({ output, dimension: 'deterministic' }, { exitCode, stdout: JSON.stringify(printed), stderr: '' });
const said = (more = {}) => read('json', { version: 1, dimensions: byDimension(() => 'pass'), ...more });
const judged = (policy, observed) =>
  judge(policyOf(policy), { base: [], obstacle: null, hasTrust: true, hasWitness: true, secret: 's', ...observed });

test('the verdict follows the profile, what the policy adds, and any failure', () => {
  const needed = { basic: 1, 'strict-local': 6, 'strict-team': 7 };
  const status = fc.oneof({ arbitrary: fc.constant('pass'), weight: 5 }, fc.constantFrom(undefined, ...STATUSES));
  const cases = [fc.constantFrom(...PROFILES), fc.subarray([...DIMENSIONS]), fc.record(byDimension(() => status))];
  const property = fc.property(...cases, (profile, added, dimensions) => {
    const required = [...DIMENSIONS.slice(0, needed[profile]), ...added];
    const passes = required.every((id) => dimensions[id] === 'pass') && !Object.values(dimensions).includes('fail');
    const { verdict } = judged({ profile, require: { dimensions: added } }, { head: [said({ dimensions })] });
    return verdict === (passes ? 'pass' : 'deny');
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test("a verifier cannot pass trust or the witness without the caller's files", () => {
  const codes = (given) => judged({ profile: 'strict-team' }, { head: [said()], ...given }).reasons.map((r) => r.code);
  expect(codes({})).toEqual([]);
  expect(codes({ hasWitness: false })).toEqual(['witness-incomplete']);
  expect(codes({ hasTrust: false })).toEqual([
    'identity-incomplete',
    'trust-freshness-incomplete',
    'witness-incomplete',
  ]);
});

test('an obstacle denies, and so does a failure that no policy asks about in one step of two', () => {
  const obstacle = { code: 'refused', message: 'Refused.', next: 'Fix it.' };
  expect(judged({}, { head: [said()], obstacle }).verdict).toBe('deny');
  expect(judged({}, { head: [said(), said({ invariants: { a: 'fail' } })] }).verdict).toBe('deny');
});

test('an error code is a failure, or a crash if the output claims none', () => {
  expect([0, 1].map((code) => read('exit-code', '', code).dimensions.deterministic)).toEqual(['pass', 'fail']);
  expect(read('json', { version: 1, dimensions: { deterministic: 'pass' } }, 1)).toBe('crashed');
});

test('the worst step counts, and a finding fails its dimension whatever is claimed', () => {
  const head = [said(), said({ dimensions: { receipts: 'partial' }, findings: [{ code: 'x' }] })];
  const { dimensions } = judged({}, { head });
  expect([dimensions.receipts.status, dimensions.deterministic.status]).toEqual(['partial', 'fail']);
});

test.each([
  ['a', { a: 'pass' }, 'pass'],
  ['a', { a: 'partial' }, 'deny'],
  ['a', {}, 'deny'],
  ['constructor', {}, 'deny'],
  ['a', { a: 'pass', b: 'fail' }, 'deny'],
  ['step', {}, 'pass'],
])('requiring the invariant %s of %o gives %s', (id, invariants, verdict) => {
  const policy = { steps: [{ id: 'step', args: [], output: 'json' }], require: { invariants: [id] } };
  expect(judged(policy, { head: [said({ invariants })] }).verdict).toBe(verdict);
});

test('findings are compared, listed within a bound, and show only codes that the policy knows', () => {
  const finding = (key, detail = '', code = 'hidden-code') => ({ code, key: `hidden-${key}`, detail });
  const many = Array.from({ length: 500 }, (_, index) => finding(index));
  const base = [said({ findings: [finding('same'), finding('edited', '1'), finding('gone', '', 'MD001')] })];
  const head = [said({ findings: [...many, finding('same'), finding('edited', '2')], reasons: { witness: 'hidden' } })];
  const result = judged({ codes: ['MD001'] }, { base, head });
  expect(Object.values(result.comparison).map(({ count }) => count)).toEqual([500, 1, 1, 1]);
  expect(result.comparison.new.findings).toHaveLength(50);
  expect(result.comparison.resolved.findings[0].code).toBe('MD001');
  expect(JSON.stringify(result)).not.toContain('hidden');
  expect(judged({}, { base, head, secret: 'other' }).comparison.changed).not.toEqual(result.comparison.changed);
});

test.each([
  [{ results: [] }, 'pass'],
  [{ results: [{ level: 'note' }, { kind: 'pass' }] }, 'pass'],
  [{ results: [{ message: { text: 'no level is a warning' } }] }, 'fail'],
  [{ results: [{ level: 'error', suppressions: [{ kind: 'inSource' }] }] }, 'fail'],
  [{ results: [{ kind: 'review', level: 'none' }] }, 'fail'],
  [{}, 'garbage'],
  [{ results: [], invocations: [{ executionSuccessful: false }] }, 'garbage'],
])('the SARIF run %j reads as %s', (run, expected) => {
  const output = read('sarif', { version: '2.1.0', runs: [run] });
  expect(output.dimensions?.deterministic ?? output).toBe(expected);
});

test.each([
  [{ version: 2 }, 'only version 1'],
  [{ steps: [] }, 'at least one step'],
  [{ steps: [{ args: ['{snapshots}'], output: 'json' }] }, 'Unknown placeholder'],
  [{ path: 'a/../..' }, 'a folder inside'],
  [{ require: { skip: ['receipts'] } }, 'Unknown key "skip"'],
])('the policy %j is refused', (more, message) => {
  expect(() => policyOf(more)).toThrow(message);
});

test("placeholders are filled, and a shell's own variables are left", () => {
  const [step] = policyOf({ steps: [{ args: ['--in={snapshot}/a', '${HOME}'], output: 'json' }] }).steps;
  expect(argumentsOf(step, { snapshot: '/$&' })).toEqual(['--in=/$&/a', '${HOME}']);
});
