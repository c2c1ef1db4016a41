import * as z from 'zod';
import type { Review, Thread } from '../../core/evidence/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { earliest, Instant } from '../../core/time.ts';
import { bodyToKeep, expectCount } from '../collecting.ts';
import { expectShape } from '../http/client.ts';
import { onStatus, unusableAnswer } from '../http/error.ts';
import { type GiteaApi, listOf, readCounted, User } from './api.ts';
import type { Timeline } from './timeline.ts';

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
});
export type ReviewRow = z.infer<typeof Row>;

const STATES = { APPROVED: 'approved', REQUEST_CHANGES: 'changes-requested', COMMENT: 'commented' } as const;

function isVerdict({ state }: ReviewRow): boolean {
  return state === 'APPROVED' || state === 'REQUEST_CHANGES';
}

/** Without a page number the list comes whole, but its total also counts others' hidden drafts. */
export async function readReviewRows(
  api: GiteaApi,
  number: number,
  timeline: () => Promise<Timeline>,
): Promise<ReviewRow[]> {
  const path = `${api.repoPath}/pulls/${number}/reviews`;
  const { items, total } = await readCounted(api, path, Row);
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

export interface Access {
  readonly permissions: ReadonlyMap<string, boolean>;
  readonly assignees: ReadonlySet<string> | null;
}

/**
 * `official` outlives a writer's removal and is cleared by a new request; the assignees include teams that only read.
 * So an approval needs both signs, and a request for changes either.
 */
function canWrite({ user, official, state }: ReviewRow, { permissions, assignees }: Access): boolean | null {
  const stated = permissions.get(user?.login ?? '');
  const isAssignee = assignees?.has(user?.login ?? '') ?? null;
  if (stated || (stated === false && isAssignee === false)) return stated;
  return state === 'REQUEST_CHANGES' ? official || isAssignee : official && isAssignee;
}

export function reviewsOf(rows: readonly ReviewRow[], timeline: Timeline, access: Access, needs: Needs): Review[] {
  const submissions = new Map(
    timeline.filter(({ type }) => type === 'review').map((event) => [event.review_id, event]),
  );
  return rows.flatMap((row): Review | [] => {
    if (row.state === 'PENDING' || row.state === 'REQUEST_REVIEW') return [];
    const author = expectShape(User, row.user);
    const state = STATES[row.state];
    const dismissedAt = row.dismissed && state !== 'commented' && dismissalTime(row, rows, timeline);
    return {
      author,
      at: submissions.get(row.id)?.at ?? row.submitted_at,
      // Editing a review's comment leaves the review's own body as it was.
      body: bodyToKeep(author, row.body, needs),
      editedAt: null,
      otherEditors: [],
      sequence: row.id,
      state: row.dismissed && state !== 'commented' ? 'dismissed' : state,
      commit: row.commit_id || null,
      canWrite: canWrite(row, access),
      ...(dismissedAt && { dismissal: { at: dismissedAt, was: state } }),
    };
  });
}

/** By an administrator, or by the reviewer's own next verdict. */
function dismissalTime(row: ReviewRow, rows: readonly ReviewRow[], timeline: Timeline): Instant | null {
  const byHand = timeline.filter(({ type, review_id }) => type === 'dismiss_review' && review_id === row.id);
  const successors = rows.filter((other) => isVerdict(other) && other.id > row.id && other.user?.id === row.user?.id);
  return earliest([...byHand.map(({ at }) => at), ...successors.map(({ submitted_at }) => submitted_at)]);
}

const Remark = z.object({
  id: z.int(),
  path: z.string(),
  position: z.int(),
  original_position: z.int(),
  resolver: z.object({}).nullable(),
});

/** A thread is one review's remarks on one line. Resolving it marks the first. */
export async function readThreads(
  { http, repoPath }: GiteaApi,
  number: number,
  rows: readonly ReviewRow[],
): Promise<Thread[]> {
  const threadsOf = async ({ id, comments_count }: ReviewRow): Promise<Thread[]> => {
    const remarks = await http.get(`${repoPath}/pulls/${number}/reviews/${id}/comments`, listOf(Remark));
    expectCount('review comments', remarks.length, comments_count);
    const firsts = new Map(
      remarks
        .toSorted((a, b) => b.id - a.id)
        .map((remark) => [`${remark.position} ${remark.original_position} ${remark.path}`, remark]),
    );
    return [...firsts.values()].map(({ path, resolver }) => ({ path, resolved: resolver !== null }));
  };
  return (
    await Promise.all(
      rows.filter(({ state, comments_count }) => state !== 'PENDING' && comments_count > 0).map(threadsOf),
    )
  ).flat();
}
