import { beforeUpdates, latestVerdicts, whyStale } from '../../evidence/currency.ts';
import type { Account, Facts, Patches, Review } from '../../evidence/evidence.ts';
import { shortSha } from '../../text/phrases.ts';
import { isAfter } from '../../time.ts';
import type { Context } from '../rule.ts';
import { whyNotIndependent } from './independence.ts';

export const APPROVAL_PARTS = ['reviews', 'commits', 'history'] as const;

export type ApprovalFacts = Pick<Facts, (typeof APPROVAL_PARTS)[number]>;

export interface Approvers {
  /** In lower case. */
  readonly logins: readonly string[];
  /** A sentence for each approval that was discarded or carried over. */
  readonly notes: readonly string[];
  readonly someStale: boolean;
  /** Whether an approval was discarded for who gave it. */
  readonly someDiscounted: boolean;
  /** Whether this login's approval could ever count, as far as independence goes. */
  readonly isEligible: (login: string) => boolean;
  /** Those who would count if the forge had said that they can write. */
  readonly unconfirmed: readonly string[];
}

interface Leniency {
  /** Carries over the approvals of an identical patch. */
  readonly patches?: Patches | null;
  readonly allowsContributors?: boolean;
}

/** The independent humans with write access whose approval covers the head. */
export function approversOf(
  facts: ApprovalFacts,
  context: Context,
  { patches = null, allowsContributors = false }: Leniency = {},
): Approvers {
  const whyDependent = (account: Account): string | null =>
    whyNotIndependent(account, facts.commits, context, allowsContributors);
  const logins: string[] = [];
  const notes: string[] = [];
  const unconfirmed: string[] = [];
  let someStale = false;
  let someDiscounted = false;
  for (const review of latestVerdicts(facts.reviews)) {
    if (review.state !== 'approved') continue;
    const { login } = review.author;
    const dependence = whyDependent(review.author) ?? (review.canWrite === false ? 'they have no write access' : null);
    const staleness = whyStale(review.commit, review.at, context.change, facts.history);
    const carriedFrom = staleness && (updatedHead(review, facts, context) ?? identicalPatch(review, facts, patches));
    if (dependence) {
      someDiscounted = true;
      notes.push(`${login}'s approval does not count: ${dependence}.`);
    } else if (staleness && !carriedFrom) {
      someStale = true;
      notes.push(`${login}'s approval ${staleness}.`);
    } else if (review.canWrite === null) unconfirmed.push(login);
    else {
      logins.push(login.toLowerCase());
      if (carriedFrom)
        notes.push(`${login}'s approval is carried over from ${shortSha(carriedFrom)}, whose patch is identical.`);
    }
  }
  const isEligible = (login: string): boolean => whyDependent({ login, id: null, bot: false }) === null;
  return { logins, notes, someStale, someDiscounted, isEligible, unconfirmed };
}

/** The head that the review covered, if only the writer's updates came after it. */
function updatedHead({ commit, at }: Review, facts: ApprovalFacts, context: Context): string | null {
  const covered = beforeUpdates(context.change, facts.history).find(
    ({ change, history, reviewed }) => whyStale(reviewed(commit), at, change, history) === null,
  );
  return covered?.change.head ?? null;
}

/** The commit that the review saw, if its patch is the head's. The same patch on another base is a different change. */
function identicalPatch(review: Review, { history }: ApprovalFacts, patches: Patches | null): string | null {
  if (!patches || (history.baseChangedAt && !isAfter(review.at, history.baseChangedAt))) return null;
  return (
    patches.reviewed.find((patch) => patch.review === review.sequence && patch.digest === patches.head)?.commit ?? null
  );
}
