// Two laws, over random policies of every rule kind and random evidence that is never far from being allowed.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unobservedAs } from '../../src/core/evidence/part.ts';
import { PART_NAMES } from '../../src/core/evidence/all-parts.ts';
import { RULE_KINDS } from '../../src/core/rules/index.ts';
import { decide, parsePolicy, unobserved } from '../../src/index.ts';
import { commit, evidenceWith, file, H1, H2, minute, review, run, user } from '../support/evidence.ts';
import { codesOf, policyText } from '../support/judging.ts';
import { greptilePost, PASSING_FACTS, REQUIREMENTS } from './every-kind.ts';

const NOW = minute(10);
const one = fc.constantFrom;
const time = one(-1, 1, 1, 5, 5, 6).map(minute);
const head = one(H2, H2, H1);
const built = (build, ...parts) => fc.tuple(...parts).map((values) => build(...values));

const { requirement } = fc.letrec((tie) => {
  const list = fc.array(tie('requirement'), { minLength: 1, maxLength: 3 });
  const leaf = { arbitrary: one(...REQUIREMENTS), weight: 3 };
  return { requirement: fc.oneof({ maxDepth: 2 }, leaf, fc.record({ any: list }), fc.record({ all: list })) };
});
const when = one(
  undefined,
  undefined,
  { paths: 'auth' },
  { labels: 'risky' },
  { 'only-paths': 'src' },
  { 'max-files': 1 },
  { 'max-lines': 2 },
  { labels: '!risky' },
);
const WAIVER = { id: 'hotfix', label: 'hotfix', rules: 'rule-0', by: '@acme/core', for: '1h' };
const policies = fc
  .array(fc.tuple(when, requirement), { minLength: 1, maxLength: 3 })
  .map((rules) => rules.map(([when, each]: any, index) => ({ id: `rule-${index}`, when, ...each })))
  .map((rules) => policyText(rules, { waivers: [WAIVER] }));

/** What may stand in each list beside the passing facts. Few times and names, so that ties are common. */
const EXTRAS = {
  files: one(
    file('auth/key.ts'),
    file('src/b.ts', { previousPath: 'auth/b.ts' }),
    file('.headlock.yml'),
    file('src/c'),
    file('src/d', { additions: 0 }),
  ),
  commits: one(commit({ sha: H1 }), commit({ sha: H1, writers: ['alice'], merge: true })),
  checks: built(
    run,
    one('test', 'test', 'flaky', 'lint'),
    one('success', 'success', 'failure', 'running', 'skipped'),
    fc.record({ startedAt: time, suite: one('A', 'B'), workflow: one('ci.yml', 'ci.yml', 'other.yml') }),
  ),
  reviews: built(
    review,
    one('alice', 'bob', 'stranger'),
    one('approved', 'changes-requested', 'commented', 'dismissed'),
    fc.record({ at: time, commit: head, canWrite: one(true, true, false, null) }),
  ),
  comments: built(greptilePost, one(5, 3), head, fc.record({ at: time, otherEditors: one([], [], ['coder']) })),
  threads: fc.record({ resolved: fc.boolean(), path: one('a', 'b') }),
  labels: one('risky', 'hotfix', 'hotfix'),
  labelEvents: fc.record({
    label: one('hotfix'),
    added: one(true, true, false),
    by: one('alice', 'bob').map(user),
    at: time,
  }),
};
const extras = (each) => fc.oneof(fc.constant([]), fc.array(each, { maxLength: 3 }));
const evidences = fc
  .record(Object.fromEntries(Object.entries(EXTRAS).map(([name, each]) => [name, extras(each)])))
  .map((lists) => Object.entries<any>(lists).map(([name, list]) => [name, [...(PASSING_FACTS[name] ?? []), ...list]]))
  .map(Object.fromEntries)
  .chain((lists) => one([], [], [], ['Wrong.']).map((problems) => ({ ...lists, proposedPolicy: { problems } })))
  .map(({ reviews, ...lists }: any): any =>
    evidenceWith({ ...PASSING_FACTS, ...lists, reviews: reviews.map((each, sequence) => ({ ...each, sequence })) }),
  );

/** Compiling a policy is the slow part, so each meets many pieces of evidence. Gives the verdicts that came up. */
async function forMany(check) {
  const verdicts = { allow: 0, wait: 0, hold: 0 };
  const property = fc.asyncProperty(
    policies,
    fc.array(evidences, { minLength: 15, maxLength: 15 }),
    fc.gen(),
    async (text, many, gen) => {
      const policy = await parsePolicy(text);
      for (const evidence of many) {
        const decision = decide(policy, evidence, NOW);
        verdicts[decision.verdict]++;
        check(decision, evidence, (altered) => decide(policy, { ...evidence, ...altered }, NOW), gen);
      }
    },
  );
  await fc.assert(property, { seed: 20270104, numRuns: 100, endOnFailure: true });
  expect(Math.min(...Object.values(verdicts)), JSON.stringify(verdicts)).toBeGreaterThan(25);
}

test('every rule kind is among those tried, and passes on the starting evidence', async () => {
  const kinds = new Set([...REQUIREMENTS.flatMap(Object.keys), 'any', 'all']);
  expect([...kinds].toSorted()).toEqual(RULE_KINDS.map(({ kind }) => kind).toSorted());
  const policy = await parsePolicy(policyText([{ id: 'all', all: REQUIREMENTS }]));
  expect(codesOf(decide(policy, evidenceWith(PASSING_FACTS), NOW))).toEqual([]);
});

test('making any parts unobserved never turns wait or hold into allow', () =>
  forMany(({ verdict }, _evidence, decideWith, gen) => {
    if (verdict === 'allow') return;
    for (const names of [...PART_NAMES.map((name) => [name]), gen(() => fc.subarray([...PART_NAMES]))]) {
      // Files that are too many to list are the one gap that an approval can cover.
      const gaps = [unobserved('hidden'), ...(names.includes('files') ? [unobservedAs('too-large', 'too many')] : [])];
      for (const gap of gaps) {
        const hidden = Object.fromEntries(names.map((name) => [name, gap]));
        expect(decideWith(hidden).verdict, names.join()).not.toBe('allow');
      }
    }
  }));

test('the order of any list never changes a verdict, or its reasons', () =>
  forMany((decision, evidence, decideWith, gen) => {
    const reordered = (order) =>
      Object.fromEntries(
        Object.keys(EXTRAS).map((name) => [name, { observed: true, value: order(evidence[name].value) }]),
      );
    const shuffled = (list) => gen(() => fc.shuffledSubarray(list, { minLength: list.length }));
    for (const other of [(list) => list.toReversed(), shuffled].map(reordered).map(decideWith))
      expect([other.verdict, codesOf(other)]).toEqual([decision.verdict, codesOf(decision)]);
  }));
