import * as z from 'zod';
import type { Change, Check, History, LabelEvent, Post } from '../../core/evidence/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { markerJson } from '../../core/reviewers/markers.ts';
import { earliest, Instant, instantOf, latest } from '../../core/time.ts';
import { bodyToKeep, expectCount } from '../collecting.ts';
import { unusableAnswer } from '../http/error.ts';
import { type GiteaApi, readCounted, User } from './api.ts';

const Event = z.object({
  id: z.int(),
  type: z.string(),
  body: z.string(),
  created_at: Instant,
  updated_at: Instant,
  user: User,
  review_id: z.int(),
  new_ref: z.string(),
  label: z.object({ id: z.int(), name: z.string() }).nullable(),
});

/** `at` is `created_at` plus a millisecond for each event of that second up to this one. */
export type Timeline = readonly (z.infer<typeof Event> & { readonly at: Instant })[];

const Push = z.object({ commit_ids: z.array(z.string()).nullable() });

/** Gitea's clock counts whole seconds, so only the events' order tells whether a review came before a retarget. */
export async function readTimeline(api: GiteaApi, number: number): Promise<Timeline> {
  const { items, total } = await readCounted(api, `${api.repoPath}/issues/${number}/timeline`, Event.nullable());
  expectCount('timeline events', items.length, total);
  const seen = new Map<number, number>();
  // Null stands for an event whose subject is gone, such as a mention in a comment that was deleted.
  return items
    .filter((event) => event !== null)
    .toSorted((a, b) => a.id - b.id)
    .map((event) => {
      const second = Date.parse(event.created_at);
      const rank = Math.min((seen.get(second) ?? 0) + 1, 999);
      seen.set(second, rank);
      return { ...event, at: instantOf(second + rank) };
    });
}

export async function historyOf(
  change: Change,
  timeline: Timeline,
  checks: () => Promise<readonly Check[]>,
  mayBeWaived: boolean,
): Promise<History> {
  const retargets = timeline.filter(({ type }) => type === 'change_target_branch');
  if ((retargets.at(-1)?.new_ref ?? change.base) !== change.base)
    throw unusableAnswer('The base moved while the change was being read');
  // A push is recorded some time after it happened, so its place among the events of its second means nothing.
  const isPushOfHead = ({ type, body }: Timeline[number]): boolean =>
    type === 'pull_push' && markerJson(body, Push)?.commit_ids?.at(-1) === change.head;
  const baseChangedAt = latest(retargets.map(({ at }) => at));
  if (mayBeWaived) {
    // A label names no commit, so nothing but the record dates the head. A push to a closed change leaves none.
    const last = timeline.findLast(({ type }) => type === 'pull_push' || type === 'reopen');
    return {
      headArrivedAt: last && (last.type === 'reopen' || isPushOfHead(last)) ? last.created_at : null,
      baseChangedAt,
    };
  }
  const pushedAt = timeline.findLast(isPushOfHead)?.created_at;
  return { headArrivedAt: pushedAt ?? earliest((await checks()).map(({ startedAt }) => startedAt)), baseChangedAt };
}

/** A label is dated by its bare second: it names no commit, so it must be seen to come after the push. */
export function labelEventsOf(timeline: Timeline): LabelEvent[] {
  return timeline.flatMap(({ type, label, body, user, created_at }) =>
    type === 'label' && label
      ? { label: label.name, labelId: label.id, added: body === '1', by: user, at: created_at }
      : [],
  );
}

/** Any writer can edit any comment, and Gitea never says who did. */
export function commentsOf(timeline: Timeline, needs: Needs): Post[] {
  return timeline
    .filter(({ type }) => type === 'comment')
    .map(({ user, at, body, created_at, updated_at }) => ({
      author: user,
      at,
      body: bodyToKeep(user, body, needs),
      editedAt: updated_at === created_at ? null : updated_at,
      otherEditors: null,
    }));
}
