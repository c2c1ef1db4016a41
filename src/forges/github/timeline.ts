import * as z from 'zod';
import type { History, LabelEvent } from '../../core/evidence/evidence.ts';
import { Instant, isAfter, latest } from '../../core/time.ts';
import { unusableAnswer } from '../http/error.ts';
import { take } from './api.ts';
import { Actor, NamedActor, Oid, type Pull } from './pull.ts';

const TimelineItem = z.discriminatedUnion('__typename', [
  z.object({
    __typename: z.literal('HeadRefForcePushedEvent'),
    createdAt: Instant,
    beforeCommit: Oid.nullable(),
    afterCommit: Oid.nullable(),
  }),
  z.object({ __typename: z.literal(['BaseRefChangedEvent', 'AutomaticBaseChangeSucceededEvent']), createdAt: Instant }),
  z.object({
    __typename: z.literal('ReviewDismissedEvent'),
    createdAt: Instant,
    previousReviewState: z.string(),
    actor: NamedActor,
    review: z.object({ id: z.string() }).nullable(),
  }),
  z.object({
    __typename: z.literal(['LabeledEvent', 'UnlabeledEvent']),
    createdAt: Instant,
    actor: Actor,
    label: z.object({ name: z.string(), updatedAt: Instant.nullish() }),
  }),
]);

export type Timeline = readonly z.infer<typeof TimelineItem>[];

export function fetchTimeline(pull: Pull): Promise<Timeline> {
  return pull.nodes('timelineItems', TimelineItem);
}

export function labelEventsOf(timeline: Timeline): LabelEvent[] {
  return timeline.flatMap((item): LabelEvent | [] => {
    if (!('label' in item)) return [];
    const { label, actor, createdAt } = item;
    const isEdited = Boolean(label.updatedAt && isAfter(label.updatedAt, createdAt));
    return {
      label: label.name,
      added: item.__typename === 'LabeledEvent',
      by: actor,
      at: createdAt,
      ...(isEdited && { editedSince: true }),
    };
  });
}

export function baseChangeOf(timeline: Timeline): Instant | null {
  const changes = timeline.filter(
    ({ __typename }) => __typename === 'BaseRefChangedEvent' || __typename === 'AutomaticBaseChangeSucceededEvent',
  );
  return latest(changes.map(({ createdAt }) => createdAt));
}

/** The head arrived with its force-push, else at its first sighting, and never before the last force-push. */
export async function fetchHistory(
  { change }: Pull,
  timeline: Timeline,
  firstSighting: () => Promise<Instant | null>,
): Promise<History> {
  const forcePushes = timeline.filter((item) => item.__typename === 'HeadRefForcePushedEvent');
  const forcedAt = latest(forcePushes.map(({ createdAt }) => createdAt));
  const cameByForce = forcePushes.some(
    ({ createdAt, afterCommit }) => createdAt === forcedAt && afterCommit?.oid === change.head,
  );
  return {
    headArrivedAt: cameByForce ? forcedAt : latest([forcedAt, await firstSighting()]),
    baseChangedAt: baseChangeOf(timeline),
  };
}

const Activity = z.array(
  z
    .object({
      before: z.string(),
      after: z.string(),
      timestamp: Instant,
      actor: z.object({ login: z.string() }).nullable(),
    })
    .transform(({ actor, ...push }) => ({ ...push, by: actor?.login ?? null })),
);

/** The last 100 pushes to the head's branch, oldest first. */
export async function fetchPushes(pull: Pull): Promise<z.infer<typeof Activity>> {
  const { api, change } = pull;
  const repo = take(z.string(), pull.field('headRepository', 'nameWithOwner'));
  const ref = encodeURIComponent(`refs/heads/${change.headBranch}`);
  return (await api.http.get(`${api.restPath}/repos/${repo}/activity?ref=${ref}&per_page=100`, Activity)).toReversed();
}

/** When the head was really pushed to its branch. Its first suite is older if it was on another branch before. */
export async function fetchPushTime(pull: Pull): Promise<Instant> {
  const pushes = await fetchPushes(pull);
  const at = latest(pushes.filter(({ after }) => after === pull.change.head).map(({ timestamp }) => timestamp));
  if (at === null) throw unusableAnswer("GitHub's activity log does not show the push of the head");
  return at;
}
