// Takes evidence read today back to the moment of a merge.
import { type Instant, isAfter } from '../time.ts';
import type { Evidence, Facts, Post, Review, Team } from './evidence.ts';
import { mapPart, observed, type Part, unobservedAs } from './part.ts';
import { rewindChecks } from './rewind-checks.ts';

/** Where the forge keeps no history, the past is known only to lie between a strict and a lenient view of it. */
export interface Past {
  readonly strict: Evidence;
  readonly lenient: Evidence;
}

const LOST = unobservedAs('no-history', 'the forge keeps no history of it, so its state at the merge is lost');

export function rewind(today: Evidence, at: Instant): Past {
  const happened = (fact: { readonly at: Instant }): boolean => !isAfter(fact.at, at);
  const checks = mapPart(today.checks, (runs) => rewindChecks(runs, at));
  const hasLaterVerdict =
    today.reviews.observed &&
    today.reviews.value.some((review) => review.state !== 'commented' && !happened(review.dismissal ?? review));
  const strict: Evidence = {
    ...today,
    readAt: at,
    // That it merged proves these.
    change: { ...today.change, state: 'open', draft: false },
    mergeability: observed('clean'),
    branchTip: observed(today.change.head),
    history: mapPart(today.history, (history) => historyAt(history, at)),
    checks: mapPart(checks, (views) => views.strict),
    reviews: reviewsAt(today.reviews, at),
    comments: mapPart(today.comments, (posts) => posts.filter(happened).map((post) => postAt(post, at))),
    labels: labelsAt(today, at),
    labelEvents: mapPart(today.labelEvents, (events) => events.filter(happened)),
    threads: threadsAt(today.threads, at),
    protection: LOST,
    verifications: verificationsAt(today, at, false),
    // Patches were read for the approvals that stand today.
    patches: hasLaterVerdict ? LOST : today.patches,
  };
  const lenient: Evidence = {
    ...strict,
    checks: mapPart(checks, (views) => views.lenient),
    requiredChecks: observed([]),
    verifications: verificationsAt(today, at, true),
    teams: mapPart(strict.teams, (teams) => teams.map((team) => withFormerMembers(team, strict))),
    labelEvents: mapPart(strict.labelEvents, (events) => events.map((event) => ({ ...event, editedSince: undefined }))),
  };
  return { strict, lenient };
}

/** A head that was first sighted after the merge had nothing to date it then. */
function historyAt({ headArrivedAt, baseChangedAt }: Facts['history'], at: Instant): Facts['history'] {
  return { headArrivedAt: headArrivedAt && isAfter(headArrivedAt, at) ? null : headArrivedAt, baseChangedAt };
}

/** Text that was edited later could have said anything, which is how the rules treat an edit by persons unknown. */
function postAt<T extends Post>(post: T, at: Instant): T {
  return post.editedAt && isAfter(post.editedAt, at) ? { ...post, body: '', editedAt: at, otherEditors: null } : post;
}

function reviewsAt(reviews: Evidence['reviews'], at: Instant): Evidence['reviews'] {
  if (!reviews.observed) return reviews;
  const given = reviews.value.filter((review) => !isAfter(review.at, at));
  if (given.some(({ state, dismissal }) => state === 'dismissed' && !dismissal)) return LOST;
  const undismissed = ({ dismissal, ...review }: Review): Review =>
    dismissal && isAfter(dismissal.at, at) ? { ...review, state: dismissal.was } : { ...review, dismissal };
  // Access that was granted later may have replaced an earlier grant, or none.
  const withAccessThen = (review: Review): Review =>
    review.canWriteSince && !isAfter(at, review.canWriteSince) ? { ...review, canWrite: null } : review;
  return observed(given.map((review) => postAt(withAccessThen(undismissed(review)), at)));
}

/** Nothing dates a thread's resolution, so only the absence of threads is known. */
function threadsAt(threads: Evidence['threads'], at: Instant): Evidence['threads'] {
  if (!threads.observed) return threads;
  return threads.value.every(({ opened }) => opened && isAfter(opened.at, at)) ? observed([]) : LOST;
}

/** A result that was signed in time, but not provably posted in time, counts in one view only. */
function verificationsAt({ verifications }: Evidence, at: Instant, isLenient: boolean): Evidence['verifications'] {
  return mapPart(verifications, ({ results, ...rest }) => ({
    ...rest,
    results: results.filter(
      (result) =>
        !isAfter(result.at, at) &&
        ((result.postedAt !== null && !isAfter(result.postedAt, at)) || isLenient === (result.verdict === 'pass')),
    ),
  }));
}

/** Today's labels, with every later event undone. */
function labelsAt({ labels, labelEvents }: Evidence, at: Instant): Part<readonly string[]> {
  if (!labels.observed) return labels;
  return mapPart(labelEvents, (events) => {
    const names = new Set(labels.value);
    const later = events.filter((event) => isAfter(event.at, at));
    for (const { label, added } of later.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at)).toReversed()) {
      if (added) names.delete(label);
      else names.add(label);
    }
    return [...names];
  });
}

/** Whoever acted on the change may have left the team since. */
function withFormerMembers({ name, members }: Team, { reviews, labelEvents }: Evidence): Team {
  const actors = [
    ...(reviews.observed ? reviews.value.map(({ author }) => author.login) : []),
    ...(labelEvents.observed ? labelEvents.value.map(({ by }) => by.login) : []),
  ];
  return { name, members: observed([...(members.observed ? members.value : []), ...actors]) };
}
