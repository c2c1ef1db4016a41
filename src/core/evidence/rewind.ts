// Takes evidence read today back to the moment of a merge.
import { FEATURE_PARTS } from '../../features/index.ts';
import { type Instant, instantOf, isAfter } from '../time.ts';
import type { BuiltInPartName, Evidence, Facts, PartName, Post, Review, Team } from './evidence.ts';
import { mapPart, observed, type Part } from './part.ts';
import { certain, LOST, type Rewinder, unchanged, type Views } from './past.ts';
import { rewindChecks } from './rewind-checks.ts';

export type Past = Views<Evidence>;

/** Every part has a line, so that none is taken as true at the merge by default. A feature's part brings its own. */
const REWINDERS: { readonly [Name in BuiltInPartName]: Rewinder<Name> } = {
  // The merge itself proves these two.
  mergeability: () => certain(observed('clean')),
  branchTip: (_tip, _at, { change }) => certain(observed(change.head)),

  // These are read at a commit.
  files: unchanged,
  specialFiles: unchanged,
  commits: unchanged,
  codeowners: unchanged,
  proposedPolicy: unchanged,

  history: (part, at) => certain(mapPart(part, (history) => historyAt(history, at))),
  checks(part, at) {
    const views = mapPart(part, (runs) => rewindChecks(runs, at));
    return { strict: mapPart(views, ({ strict }) => strict), lenient: mapPart(views, ({ lenient }) => lenient) };
  },
  requiredChecks: (part) => ({ strict: part, lenient: observed([]) }),
  reviews: (part, at) => certain(reviewsAt(part, at)),
  comments: (part, at) => certain(mapPart(upTo(part, at), (posts) => posts.map((post) => postAt(post, at)))),
  threads: (part, at) => certain(threadsAt(part, at)),
  labels: (_labels, at, today) => certain(labelsAt(today, at)),
  labelEvents(part, at) {
    const strict = upTo(part, at);
    const lenient = mapPart(strict, (events) => events.map((event) => ({ ...event, editedSince: undefined })));
    return { strict, lenient };
  },
  protection: () => certain(LOST),
  behind: () => certain(LOST),
  baseChecks: () => certain(LOST),
  teams: (part, at, today) => ({
    strict: part,
    lenient: mapPart(part, (teams) => teams.map((team) => withFormerMembers(team, today, at))),
  }),
  // Patches were read only for the approvals that count today.
  patches: (part, at, { reviews }) => certain(hasVerdictAfter(reviews, at) ? LOST : part),
};

const ALL_REWINDERS = [
  ...Object.entries(REWINDERS),
  ...[...FEATURE_PARTS].map(([name, part]) => [name, part.rewind]),
] as [PartName, Rewinder<PartName>][];

export function rewind(today: Evidence, at: Instant): Past {
  const evidenceIn = (view: keyof Past, from: Evidence): Evidence => ({
    ...from,
    readAt: at,
    // It merged, so it was open and not a draft.
    change: { ...from.change, state: 'open', draft: false },
    ...Object.fromEntries(ALL_REWINDERS.map(([name, rewinder]) => [name, rewinder(from[name], at, from)[view]])),
  });
  return { strict: evidenceIn('strict', withTiesAfter(today, at)), lenient: evidenceIn('lenient', today) };
}

/** Whole seconds do not say on which side of the merge something of its own second fell, so each view takes one. */
function withTiesAfter(today: Evidence, merge: Instant): Evidence {
  const secondOfMerge = Math.floor(Date.parse(merge) / 1000) * 1000;
  const moved = <T extends { readonly at: Instant }>(fact: T): T =>
    Date.parse(fact.at) === secondOfMerge ? { ...fact, at: instantOf(secondOfMerge + 1000) } : fact;
  const movedReview = ({ dismissal, ...review }: Review): Review =>
    moved({ ...review, ...(dismissal && { dismissal: moved(dismissal) }) });
  return {
    ...today,
    reviews: mapPart(today.reviews, (reviews) => reviews.map(movedReview)),
    comments: mapPart(today.comments, (posts) => posts.map(moved)),
    labelEvents: mapPart(today.labelEvents, (events) => events.map(moved)),
  };
}

function upTo<T extends { readonly at: Instant }>(part: Part<readonly T[]>, at: Instant): Part<readonly T[]> {
  return mapPart(part, (facts) => facts.filter((fact) => !isAfter(fact.at, at)));
}

function hasVerdictAfter(reviews: Evidence['reviews'], at: Instant): boolean {
  const isLater = (review: Review): boolean => isAfter((review.dismissal ?? review).at, at);
  return reviews.observed && reviews.value.some((review) => review.state !== 'commented' && isLater(review));
}

/** If the head was first seen after the merge, its arrival time was unknown at the merge. */
function historyAt({ headArrivedAt, ...rest }: Facts['history'], at: Instant): Facts['history'] {
  return { headArrivedAt: headArrivedAt && isAfter(headArrivedAt, at) ? null : headArrivedAt, ...rest };
}

/** A post edited later could have said anything, so it is treated as edited by an unknown account. */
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

/** Whoever acted on the pull request may have left the team since. */
function withFormerMembers({ name, members }: Team, today: Evidence, at: Instant): Team {
  const reviews = reviewsAt(today.reviews, at);
  const labelEvents = upTo(today.labelEvents, at);
  const actors = [
    ...(reviews.observed ? reviews.value.map(({ author }) => author.login) : []),
    ...(labelEvents.observed ? labelEvents.value.map(({ by }) => by.login) : []),
  ];
  return { name, members: observed([...(members.observed ? members.value : []), ...actors]) };
}
