// A branch's state, and what to do about it. The first state that fits wins.
import type { Unobserved } from '../../../core/evidence/part.ts';
import type { Sha } from '../../../core/evidence/sha.ts';
import { countOf, listOf, shortSha } from '../../../core/text/phrases.ts';
import type { BranchChange, BranchCommit, BranchComparison } from '../../../core/branches.ts';
import type { BranchFacts } from './facts.ts';

export const BRANCH_STATES = [
  'protected',
  'unobserved',
  'active',
  'integrated',
  'moved-after-merge',
  'closed-unmerged',
  'orphan',
] as const;
export type BranchState = (typeof BRANCH_STATES)[number];

export interface BranchVerdict {
  readonly name: string;
  readonly state: BranchState;
  readonly deletable: boolean;
  readonly tip: Sha | null;
  readonly reason: string;
  readonly recommendation: string;
  /** The pull requests that the state rests on. */
  readonly changes: readonly Pick<BranchChange, 'number' | 'url'>[];
  /** The commits that no merge included, oldest first. */
  readonly stranded: readonly Omit<BranchCommit, 'parents'>[];
}

interface Found extends Pick<BranchVerdict, 'state' | 'reason' | 'recommendation'> {
  readonly changes?: readonly BranchChange[];
  readonly stranded?: readonly BranchCommit[];
}

export function judgeBranch(facts: BranchFacts): BranchVerdict {
  const found = settledState(facts) ?? cannotTell('The branch was not compared with the default branch.');
  const { state, reason, recommendation, changes = [], stranded = [] } = found;
  return {
    name: facts.name,
    state,
    deletable: state === 'integrated',
    tip: facts.tip.observed ? facts.tip.value : null,
    reason,
    recommendation,
    changes: changes.map(({ number, url }) => ({ number, url })),
    stranded: stranded.map(({ sha, title }) => ({ sha, title })),
  };
}

/** The comparison that the state still waits for, if any. */
export function comparisonNeeded(facts: BranchFacts): { tip: Sha; withCommits: boolean } | null {
  const { tip, changes } = facts;
  if (settledState(facts) || !tip.observed || !changes.observed) return null;
  return { tip: tip.value, withCommits: changes.value.some(({ state }) => state === 'merged') };
}

function settledState({ name, defaultBranch, isProtected, open, tip, changes, comparison }: BranchFacts): Found | null {
  const kept = (reason: string): Found => ({ state: 'protected', reason, recommendation: 'Keep it.' });
  if (name === defaultBranch) return kept('This is the default branch.');
  if (isProtected.observed && isProtected.value) return kept('The forge protects this branch.');
  if (!open.observed) return unread('the open pull requests', open);
  const stacked = open.value.filter(({ into }) => into === name);
  if (stacked.length > 0)
    return {
      ...kept(`The branch is the base of ${numbersOf(stacked)}, still open.`),
      recommendation: 'Keep it until every open pull request is retargeted.',
      changes: stacked,
    };

  if (!isProtected.observed) return unread('its protection', isProtected);
  if (!tip.observed) return unread('its tip', tip);
  if (!changes.observed) return unread('its changes', changes);
  if (comparison && !comparison.observed) return unread('the comparison', comparison);

  const byUrl = new Map([...changes.value, ...open.value].map((change) => [change.url, change]));
  const own = [...byUrl.values()].filter(({ from }) => from === name);
  const active = own.filter(({ state }) => state === 'open');
  if (active.length > 0) return activeState(active, tip.value);
  const landed = own.find(
    ({ state, into, head }) => state === 'merged' && into === defaultBranch && head === tip.value,
  );
  if (landed) return { ...integrated(`The tip is the head that #${landed.number} merged.`), changes: [landed] };
  return comparison && comparedState(own, tip.value, comparison.value, defaultBranch);
}

function activeState(changes: readonly BranchChange[], tip: Sha): Found {
  const notes = changes.flatMap(({ number, draft, head }) => [
    ...(draft ? [`#${number} is a draft.`] : []),
    ...(head && head !== tip ? [`The head of #${number} is ${shortSha(head)}, not the tip.`] : []),
  ]);
  const isOne = changes.length === 1;
  return {
    state: 'active',
    reason: [`${numbersOf(changes)} ${isOne ? 'is' : 'are'} open.`, ...notes].join(' '),
    recommendation: isOne ? 'Keep it.' : 'Keep it, and close any pull request that repeats another.',
    changes,
  };
}

function comparedState(
  own: readonly BranchChange[],
  tip: Sha,
  comparison: BranchComparison,
  defaultBranch: string,
): Found {
  if (comparison.relation === 'contained') return integrated(`${defaultBranch} contains its tip.`);
  const merged = own.filter(({ state }) => state === 'merged');
  const elsewhere = merged.find(({ head }) => head === tip);
  if (elsewhere)
    return {
      state: 'unobserved',
      reason: `#${elsewhere.number} merged its tip into ${elsewhere.into ?? 'another repository'}, and nothing shows that it reached ${defaultBranch}.`,
      recommendation: `Delete it by hand once that work is in ${defaultBranch}.`,
      changes: [elsewhere],
    };
  if (merged.length > 0) return movedState(merged, comparison);
  const recommendation = 'Open a pull request for its commits, or delete it by hand.';
  if (own.length > 0)
    return { state: 'closed-unmerged', reason: `Closed unmerged: ${numbersOf(own)}.`, recommendation, changes: own };
  const stance = comparison.relation === 'ahead' ? 'is ahead of' : 'has diverged from';
  return {
    state: 'orphan',
    reason: `The branch never had a pull request, and ${stance} ${defaultBranch}.`,
    recommendation,
  };
}

function movedState(merged: readonly BranchChange[], { commits, isCut }: BranchComparison): Found {
  const bySha = new Map(commits.map((commit) => [commit.sha, commit]));
  const taken = new Set<string>(merged.flatMap(({ head }) => head ?? []));
  // A set's loop also visits what it adds, so this walks every ancestor.
  for (const sha of taken) for (const parent of bySha.get(sha)?.parents ?? []) taken.add(parent);
  const stranded = commits.filter(({ sha }) => !taken.has(sha));
  const isMore = isCut && stranded.length === commits.length;
  const what = merged.some(({ head }) => head === null)
    ? 'What landed differs from the tip, so some of its commits may be stranded.'
    : `Stranded: ${isMore ? 'at least ' : ''}${countOf(stranded.length, 'commit')}.`;
  return {
    state: 'moved-after-merge',
    reason: `The branch moved after ${numbersOf(merged)} merged. ${what}`,
    recommendation: 'Open a pull request for the stranded commits, or delete it by hand.',
    changes: merged,
    stranded,
  };
}

function integrated(reason: string): Found {
  return { state: 'integrated', reason, recommendation: 'Delete it with --delete.' };
}

function unread(what: string, { reason }: Unobserved): Found {
  return cannotTell(`Could not read ${what}: ${reason}.`);
}

function cannotTell(reason: string): Found {
  return { state: 'unobserved', reason, recommendation: 'Keep it, and run this again.' };
}

export function numbersOf(changes: readonly BranchChange[]): string {
  return listOf(changes.map(({ number }) => `#${number}`));
}
