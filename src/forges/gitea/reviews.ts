import * as z from 'zod';
import type { Review } from '../../core/evidence/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { earliest, Instant, instantOf, isAfter } from '../../core/time.ts';
import { bodyToKeep } from '../collecting.ts';
import { expectShape } from '../http/client.ts';
import { onStatus, unusableAnswer } from '../http/error.ts';
import { type GiteaApi, listOf, User } from './api.ts';
import { readVisible } from './paging.ts';
import type { GiteaTimeline } from './timeline.ts';

const Row = z.object({
  id: z.int(),
  user: z.object({ id: z.int(), login: z.string(), email: z.string() }).nullable(),
  state: z.enum(['APPROVED', 'REQUEST_CHANGES', 'COMMENT', 'PENDING', 'REQUEST_REVIEW']),
  body: z.string(),
  commit_id: z.string(),
  official: z.boolean(),
  dismissed: z.boolean(),
  comments_count: z.int(),
  submitted_at: Instant,
  updated_at: Instant,
});
export type ReviewRow = z.infer<typeof Row>;

const STATES = { APPROVED: 'approved', REQUEST_CHANGES: 'changes-requested', COMMENT: 'commented' } as const;

function isVerdict({ state }: ReviewRow): boolean {
  return state === 'APPROVED' || state === 'REQUEST_CHANGES';
}

/** The total also counts others' hidden drafts. */
export async function readReviewRows(
  api: GiteaApi,
  number: number,
  timeline: () => Promise<GiteaTimeline>,
): Promise<ReviewRow[]> {
  const path = `${api.repoPath}/pulls/${number}/reviews`;
  const { items, total } = await readVisible(api, 'reviews', path, Row);
  if (items.length === total) return items;
  // Every submitted review has an event. So can a draft, and only asking for it tells the two apart.
  const unlisted = (await timeline()).filter(
    ({ type, review_id }) => type === 'review' && review_id > 0 && !items.some(({ id }) => id === review_id),
  );
  const found = await Promise.all(
    unlisted.map(({ review_id }) => api.http.get(`${path}/${review_id}`, Row).catch(onStatus([404], null))),
  );
  if (found.some((row) => row !== null)) throw unusableAnswer('The list of reviews lacks one that the timeline shows');
  return items;
}

/** Whether a reviewer can write, leaving out what teams grant. Absent where Gitea tells only administrators. */
export async function readPermissions(
  { http, repoPath }: GiteaApi,
  rows: readonly ReviewRow[],
): Promise<Map<string, boolean>> {
  const logins = new Set(rows.filter(isVerdict).flatMap(({ user }) => (user && user.id > 0 ? user.login : [])));
  const permissions = new Map<string, boolean>();
  const read = async (login: string): Promise<void> => {
    const path = `${repoPath}/collaborators/${encodeURIComponent(login)}/permission`;
    const answer = await http.get(path, z.object({ permission: z.string() })).catch(onStatus([403, 404], null));
    if (answer) permissions.set(login, ['write', 'admin', 'owner'].includes(answer.permission));
  };
  await Promise.all([...logins].map(read));
  return permissions;
}

export async function readAssignees({ http, repoPath }: GiteaApi): Promise<Set<string> | null> {
  const users = await http.get(`${repoPath}/assignees`, listOf(User)).catch(onStatus([403, 404], null));
  return users && new Set(users.map(({ login }) => login));
}

export interface ReviewerAccess {
  readonly permissions: ReadonlyMap<string, boolean>;
  readonly assignees: ReadonlySet<string> | null;
}

/**
 * `official` outlives a writer's removal and is cleared by a new request; the assignees include teams that only read.
 * So an approval needs both signs, and a request for changes either.
 */
function canWrite({ user, official, state }: ReviewRow, { permissions, assignees }: ReviewerAccess): boolean | null {
  const stated = permissions.get(user?.login ?? '');
  const isAssignee = assignees?.has(user?.login ?? '') ?? null;
  if (stated || (stated === false && isAssignee === false)) return stated;
  return state === 'REQUEST_CHANGES' ? official || isAssignee : official && isAssignee;
}

/** A review keeps the date of its draft, so the timeline's is better. */
export function submittedAt(row: ReviewRow, timeline: GiteaTimeline): Instant {
  return timeline.find(({ type, review_id }) => type === 'review' && review_id === row.id)?.at ?? row.submitted_at;
}

export function reviewsOf(
  rows: readonly ReviewRow[],
  timeline: GiteaTimeline,
  access: ReviewerAccess,
  needs: Needs,
): Review[] {
  return rows.flatMap((row): Review | [] => {
    if (row.state === 'PENDING' || row.state === 'REQUEST_REVIEW') return [];
    const author = expectShape(User, row.user);
    const state = STATES[row.state];
    return {
      author,
      at: submittedAt(row, timeline),
      // Editing a review's comment leaves the review's own body as it was.
      body: bodyToKeep(author, row.body, needs),
      editedAt: null,
      otherEditors: [],
      sequence: row.id,
      state,
      commit: row.commit_id || null,
      canWrite: canWrite(row, access),
      ...(row.dismissed && state !== 'commented' && dismissalOf(row, state, rows, timeline)),
    };
  });
}

/** Gitea also marks a verdict as dismissed when its author gives another, which is not a dismissal. */
function dismissalOf(
  row: ReviewRow,
  was: 'approved' | 'changes-requested',
  rows: readonly ReviewRow[],
  timeline: GiteaTimeline,
): Partial<Review> {
  const verdicts = rows.filter((other) => isVerdict(other) && other.user?.id === row.user?.id);
  const from = submittedAt(row, timeline);
  const replacedAt = earliest(verdicts.filter(({ id }) => id > row.id).map((next) => submittedAt(next, timeline)));
  // Dismissing any of a reviewer's verdicts with `priors` dismisses them all, under that one's id.
  const events = timeline.filter(
    ({ type, review_id, at }) =>
      type === 'dismiss_review' &&
      verdicts.some(({ id }) => id === review_id) &&
      isAfter(at, from) &&
      !(replacedAt && isAfter(at, replacedAt)),
  );
  // Undoing a dismissal leaves no event, so the one in effect may be the last that names this review, or any later one.
  const lastNamed = events.findLastIndex(({ review_id }) => review_id === row.id);
  const [inEffect, ...rivals] = events.slice(Math.max(lastNamed, 0));
  if (inEffect) {
    const isNamed = rivals.every(({ user }) => user.id === inEffect.user.id) && inEffect.user.id !== null;
    return { state: 'dismissed', dismissal: { at: inEffect.at, was, by: isNamed ? inEffect.user : null } };
  }
  if (replacedAt) return {};
  // Any writer can delete the event. An approval's end then stays undated, and an objection gets the latest date possible.
  const at = instantOf(Date.parse(row.updated_at) + 999);
  return { state: 'dismissed', ...(was === 'changes-requested' && { dismissal: { at, was, by: null } }) };
}
