import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { compilePolicy } from '../../src/core/policy/policy.ts';
import { fileSource } from '../../src/core/policy/source.ts';
import { decide, observed } from '../../src/index.ts';
import { evidenceWith, file, H1, minute, review, run } from '../support/evidence.ts';
import { APPROVED, CI, expectDecision, messagesOf, policyText } from '../support/judging.ts';

const pinned = {};
function floor(rules, rest = {}, path = null) {
  const text = policyText(rules, rest);
  const digest = sha256(text);
  pinned[digest] = observed(text);
  return { repo: 'acme/policies', path: path ?? `${digest.slice(0, 8)}.yml`, commit: H1, sha256: digest };
}
const compiled = (floors, rules = [], rest = {}) =>
  compilePolicy({ ...fileSource('p.yml', policyText(rules, { extends: floors, ...rest })), pinned });
const decided = async (policy, facts) => decide(await policy, evidenceWith(facts), minute(10));

const WAIVER = { id: 'w', label: 'skip', rules: ['ci'], by: ['bob'], for: '1h' };
const WAIVED = {
  checks: [run('test', 'failure')],
  labels: ['skip'],
  labelEvents: [{ label: 'skip', added: true, by: review('bob').author, at: minute(6) }],
};

test('a floor brings no mode, grant or waiver', async () => {
  const loose = { mode: 'enforce', grants: [{ id: 'all', until: '2099-01-01' }], waivers: [WAIVER] };
  const policy = await compiled([floor([CI], loose)]);
  expect(policy).toMatchObject({ mode: 'shadow', grants: [] });
  expectDecision(await decided(policy, WAIVED), 'hold', 'check-failed');
});

test("a repository cannot replace or waive a floor's rule, or waive its answer to a requirement", async () => {
  const waiving = (floors, rule) => decided(compiled(floors, [rule], { waivers: [WAIVER] }), WAIVED);
  expectDecision(await waiving([], CI), 'allow');
  expectDecision(await waiving([floor([CI])], { id: 'ci', threads: {} }), 'hold', 'check-failed');
  expectDecision(await waiving([floor([], { requires: 'R-1' })], { ...CI, satisfies: 'R-1' }), 'hold', 'check-failed');
});

test('nothing that a repository adds lets through what its floor stops', async () => {
  const rules = [CI, APPROVED, { id: 'auth', when: { paths: 'auth/**' }, approvals: { count: 2 } }];
  const own = [
    { id: 'ci', checks: { ignore: '*' } },
    { id: 'approved', when: { fork: true }, threads: {} },
    { id: 'auth', any: [{ change: { 'max-lines': 9 } }] },
  ];
  const facts = fc.record({
    checks: fc.subarray([run('test'), run('lint', 'failure')]),
    reviews: fc.subarray([review('alice'), review('bob')]),
    files: fc.subarray([file('auth/a.ts'), file('b.ts')], { minLength: 1 }),
  });
  const property = fc.asyncProperty(fc.subarray(own), facts, async (added, each) => {
    const [alone, extended] = [compiled([], rules), compiled([floor(rules)], added)];
    const allows = async (policy) => (await decided(policy, each)).verdict === 'allow';
    expect([await allows(extended), await allows(alone)]).not.toEqual([true, false]);
  });
  await fc.assert(property, { seed: 4, numRuns: 60 });
});

test('a cycle, too deep a nest and too many floors hold; a diamond does not', async () => {
  const cycle = floor([CI], { extends: [floor([CI], { extends: [floor([CI], {}, 'a.yml')] }, 'b.yml')] }, 'a.yml');
  const said = messagesOf(expectDecision(await decided(compiled([cycle])), 'hold', 'floor-cycle'));
  expect(said).toContain('acme/policies:a.yml -> acme/policies:b.yml -> acme/policies:a.yml');

  const nest = (depth, width) =>
    depth === 1 ? floor([CI]) : floor([CI], { extends: Array(width).fill(nest(depth - 1, width)) });
  for (const entry of [nest(8, 1), nest(3, 2)]) expectDecision(await decided(compiled([entry])), 'allow');
  for (const entry of [nest(9, 1), nest(7, 30)])
    expectDecision(await decided(compiled([entry])), 'hold', 'floor-cycle');
});

const PARAMETRIC = floor(
  [
    { id: 'ci', checks: { require: ['test', '$checks'], deadline: '$deadline' } },
    { id: 'count', when: { paths: ['src/**', '$paths'] }, approvals: { count: '$count' } },
  ],
  {
    parameters: {
      checks: { type: 'list' },
      paths: { type: 'list', optional: true },
      count: { type: 'number', min: 1, max: 3, default: 1 },
      deadline: { type: 'text', 'one-of': ['1h', '2h'], optional: true },
    },
  },
);
const bound = (values) => decided(compiled([{ ...PARAMETRIC, with: values }]));

test('a name that is repeated counts once towards the fewest items', async () => {
  const two = floor([{ id: 'ci', checks: { require: '$checks' } }], {
    parameters: { checks: { type: 'list', min: 2 } },
  });
  const decision = await decided(compiled([{ ...two, with: { checks: ['test', 'Test'] } }]));
  expectDecision(decision, 'hold', 'floor-parameter');
});

test('bound values take effect', async () => {
  expectDecision(await bound({ checks: 'test' }), 'allow');
  expectDecision(await bound({ checks: ['test', 'lint'], count: 2 }), 'wait', 'approval-missing', 'check-missing');
});

test.each([
  [{}, '"checks" is not bound'],
  [{ checks: [] }, 'at least 1 in length'],
  [{ checks: 'test', cout: 2 }, 'no parameter "cout"'],
  [{ checks: 'test', count: 0 }, 'at least 1'],
  [{ checks: 'test', count: 4 }, 'at most 3'],
  [{ checks: 'test', count: '2' }, 'must be a number'],
  [{ checks: 'test', deadline: '9d' }, 'one of 1h and 2h'],
  [{ checks: 'test', paths: '!src/**' }, 'cannot start with "!"'],
])('the binding %j holds', async (values, why) => {
  expect(messagesOf(expectDecision(await bound(values), 'hold', 'floor-parameter'))).toContain(why);
});

test('a value that spoils its rule, an undeclared parameter and an unanswered requirement hold', async () => {
  expectDecision(await bound({ checks: 'test', count: 1.5 }), 'hold', 'floor-invalid');
  const undeclared = floor([{ ...CI, when: { paths: '$guarded' } }]);
  expectDecision(await decided(compiled([undeclared], [CI])), 'hold', 'floor-invalid');
  expectDecision(await decided(compiled([floor([], { requires: 'R-1' })], [CI])), 'hold', 'requirement-unanswered');
});

test("a change to a floor in the change's own repository needs a human", async () => {
  const policy = compiled([{ ...floor([CI], {}, 'floor.yml'), repo: 'Acme/Shop' }]);
  expectDecision(await decided(policy, { files: [file('floor.yml')], reviews: [] }), 'wait', 'gate-change-unapproved');
});
