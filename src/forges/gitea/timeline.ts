import * as z from 'zod';
import type { Change, History, LabelEvent, Post } from '../../core/evidence/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { markerJson } from '../../core/reviewers/markers.ts';
import { earliest, Instant, instantOf, isAfter, latest } from '../../core/time.ts';
import { bodyToKeep, expectCount } from '../collecting.ts';
import { unusableAnswer } from '../http/error.ts';
import { fetchUntil } from '../paging.ts';
import type { Push } from '../pushes.ts';
import { type GiteaApi, User } from './api.ts';
import { type CountedPage, readCounted, readPage } from './paging.ts';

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
type Event = z.infer<typeof Event>;

/** `at` is `created_at` plus a millisecond for each event of that second up to this one. */
export type GiteaTimeline = readonly (Event & { readonly at: Instant })[];

const PushBody = z.object({ commit_ids: z.array(z.string()).nullable() });

/** Where the end is in doubt, this many empty pages in a row are taken for it. */
const EMPTY_PAGES = 10;

/** Null stands for an event whose subject is gone, such as a mention in a comment that was deleted. */
const Row = Event.nullable();
type Page = CountedPage<z.infer<typeof Row>>;

function eventsIn(pages: readonly Page[]): Event[] {
  for (const { items, total } of pages) expectCount('timeline events', items.length, total);
  return [
    ...new Map(pages.flatMap(({ items }) => items.flatMap((row) => (row ? [[row.id, row] as const] : [])))).values(),
  ];
}

/**
 * The total is only the page's length. And Gitea cuts the pages before it drops remarks on code and mentions that the
 * token may not see, so even an empty page need not be the end. But every event updates the pull request.
 */
async function readEvents(api: GiteaApi, number: number, updatedAt: () => Promise<Instant>): Promise<Event[]> {
  const path = `${api.repoPath}/issues/${number}/timeline`;
  const readUntil = async (step: number, isEnd: (pages: readonly Page[]) => boolean): Promise<Event[]> =>
    eventsIn(await fetchUntil('timeline events', (page) => readPage(api, path, Row, page), { step, isEnd }));
  const endEmpty = (pages: readonly Page[], count: number): boolean =>
    pages.length >= count && pages.slice(-count).every(({ items }) => items.length === 0);

  const events = await readUntil(2, (pages) => endEmpty(pages, 1));
  const updated = await updatedAt();
  if (events.some(({ created_at }) => !isAfter(updated, created_at))) return events;

  // The last update left no event, or its event lies beyond a gap. Two other views show events that the pages must
  // reach: those of that second, and the answer to no page, which on Gitea 1.25 is the whole list.
  const views = [`${path}?since=${encodeURIComponent(updated)}&page=1`, path];
  const known = eventsIn(await Promise.all(views.map((view) => readCounted(api, view, Row))));
  return readUntil(EMPTY_PAGES + 2, (pages) => {
    const ids = new Set(eventsIn(pages).map(({ id }) => id));
    return endEmpty(pages, EMPTY_PAGES) && known.every(({ id }) => ids.has(id));
  });
}

/** Gitea's clock counts whole seconds, so only the events' order tells whether a review came before a retarget. */
export async function readTimeline(
  api: GiteaApi,
  number: number,
  updatedAt: () => Promise<Instant>,
): Promise<GiteaTimeline> {
  const seen = new Map<number, number>();
  return (await readEvents(api, number, updatedAt))
    .toSorted((a, b) => a.id - b.id)
    .map((event) => {
      const second = Date.parse(event.created_at);
      const rank = Math.min((seen.get(second) ?? 0) + 1, 999);
      seen.set(second, rank);
      return { ...event, at: instantOf(second + rank) };
    });
}

/**
 * `sightings` are times at which the head is known to have existed. The earliest dates a head whose push was not
 * recorded.
 */
export async function fetchHistory(
  change: Change,
  timeline: GiteaTimeline,
  sightings: () => Promise<readonly (Instant | null)[]>,
  mayBeWaived: boolean,
): Promise<History> {
  const retargets = timeline.filter(({ type }) => type === 'change_target_branch');
  if ((retargets.at(-1)?.new_ref ?? change.base) !== change.base)
    throw unusableAnswer('The base moved while the pull request was being read');
  // A push is recorded some time after it happened, so its place among the events of its second means nothing.
  const isPushOfHead = ({ type, body }: GiteaTimeline[number]): boolean =>
    type === 'pull_push' && markerJson(body, PushBody)?.commit_ids?.at(-1) === change.head;
  const baseChangedAt = latest(retargets.map(({ at }) => at));
  if (mayBeWaived) {
    // A label names no commit, so nothing but the record dates the head. A push to a closed pull request leaves none.
    const last = timeline.findLast(({ type }) => type === 'pull_push' || type === 'reopen');
    return {
      headArrivedAt: last && (last.type === 'reopen' || isPushOfHead(last)) ? last.created_at : null,
      baseChangedAt,
    };
  }
  const pushedAt = timeline.findLast(isPushOfHead)?.created_at;
  return { headArrivedAt: pushedAt ?? earliest(await sightings()), baseChangedAt };
}

/** Gitea records the commits that a pull request is opened with as its author's push. */
export function pushesOf(timeline: GiteaTimeline): Push[] {
  const pushes = timeline
    .filter(({ type }) => type === 'pull_push')
    .map(({ user, body }) => ({ by: user.login, after: markerJson(body, PushBody)?.commit_ids?.at(-1) ?? null }));
  return pushes.map((push, index) => ({ ...push, before: pushes[index - 1]?.after ?? null }));
}

/** A label is dated by its bare second: it names no commit, so it must be seen to come after the push. */
export function labelEventsOf(timeline: GiteaTimeline): LabelEvent[] {
  return timeline.flatMap(({ type, label, body, user, created_at }) =>
    type === 'label' && label
      ? { label: label.name, labelId: label.id, added: body === '1', by: user, at: created_at }
      : [],
  );
}

/** Any writer can edit any comment, and Gitea never says who did. */
export function commentsOf(timeline: GiteaTimeline, needs: Needs): Post[] {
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
