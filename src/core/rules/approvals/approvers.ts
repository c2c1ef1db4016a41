import { standingVerdicts, whyStale } from '../../evidence/currency.ts';
import type { Facts, Patches, Review } from '../../evidence/evidence.ts';
import { shortSha } from '../../text/phrases.ts';
import { isAfter } from '../../time.ts';
import type { Context } from '../rule.ts';

export const APPROVAL_PARTS = ['reviews', 'commits', 'history'] as const;

export type ApprovalFacts = Pick<Facts, (typeof APPROVAL_PARTS)[number]>;

export interface Approvers {
  /** In lower case. */
  readonly logins: readonly string[];
  /** A sentence for each approval that was discarded or carried over. */
  readonly notes: readonly string[];
  readonly someStale: boolean;
  /** Those who would count if the forge had said that they can write. */
  readonly unconfirmed: readonly string[];
}

/** The independent humans with write access whose approval covers the head. */
export function approversOf(facts: ApprovalFacts, context: Context, patches: Patches | null = null): Approvers {
  const logins: string[] = [];
  const notes: string[] = [];
  const unconfirmed: string[] = [];
  let someStale = false;
  for (const review of standingVerdicts(facts.reviews)) {
    if (review.state !== 'approved') continue;
    const { login } = review.author;
    const dependence = whyNotIndependent(review, facts, context);
    const staleness = whyStale(review.commit, review.at, context.change, facts.history);
    const carriedFrom = staleness && identicalPatch(review, facts, patches);
    if (dependence) notes.push(`The approval of ${login} does not count: ${dependence}.`);
    else if (staleness && !carriedFrom) {
      someStale = true;
      notes.push(`The approval of ${login} ${staleness}.`);
    } else if (review.canWrite === null) unconfirmed.push(login);
    else {
      logins.push(login.toLowerCase());
      if (carriedFrom)
        notes.push(`The approval of ${login} is carried over from ${shortSha(carriedFrom)}, whose patch is identical.`);
    }
  }
  return { logins, notes, someStale, unconfirmed };
}

function whyNotIndependent(review: Review, { commits }: ApprovalFacts, { change, agents }: Context): string | null {
  const login = review.author.login.toLowerCase();
  if (review.author.bot || agents.has(login)) return 'it is not a human';
  if (review.canWrite === false) return 'they have no write access';
  const author = change.author.login.toLowerCase();
  if (login === author) return 'they opened the change';
  if (agents.get(author)?.includes(login)) return `they operate ${author}`;
  for (const { sha, writers } of commits) {
    for (const writer of writers) {
      if (writer.toLowerCase() === login) return `they wrote commit ${shortSha(sha)}`;
      if (agents.get(writer.toLowerCase())?.includes(login)) return `they operate ${writer}`;
    }
  }
  return null;
}

/** The commit that the review saw, if its patch is the head's. The same patch on another base is another change. */
function identicalPatch(review: Review, { history }: ApprovalFacts, patches: Patches | null): string | null {
  if (!patches || (history.baseChangedAt && !isAfter(review.at, history.baseChangedAt))) return null;
  return (
    patches.reviewed.find((patch) => patch.review === review.sequence && patch.digest === patches.head)?.commit ?? null
  );
}
