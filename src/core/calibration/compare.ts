import { decide } from '../decide.ts';
import type { Policy } from '../policy/policy.ts';
import { type Case, whyOf } from './cases.ts';
import { contextOf, decoysOf } from './decoys.ts';

export interface Loosening {
  readonly case: string;
  /** Null for the case itself. */
  readonly decoy: string | null;
  readonly story: string | null;
  /** Why the old policy stopped it. */
  readonly why: string;
}

/** What `policy` allows and `old` did not, among the cases and the decoys that either policy makes of them. */
export function loosenings(old: Policy, policy: Policy, cases: readonly Case[]): Loosening[] {
  return cases.flatMap(({ name, evidence }): Loosening[] => {
    const [before, after] = [decide(old, evidence, evidence.readAt), decide(policy, evidence, evidence.readAt)];
    if (after.verdict !== 'allow') return [];
    if (before.verdict !== 'allow') return [{ case: name, decoy: null, story: null, why: whyOf(before) }];
    const decoys = [old, policy].flatMap((each) => decoysOf(each, contextOf(each, evidence)));
    const found = decoys.flatMap(({ decoy, context: { evidence, now } }) => {
      if (decide(policy, evidence, now).verdict !== 'allow') return [];
      const held = decide(old, evidence, now);
      return held.verdict === 'allow' ? [] : { case: name, decoy: decoy.name, story: decoy.story, why: whyOf(held) };
    });
    return [...new Map(found.map((each) => [each.story, each])).values()];
  });
}
