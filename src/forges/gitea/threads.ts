import * as z from 'zod';
import type { Thread } from '../../core/evidence/evidence.ts';
import { expectCount } from '../collecting.ts';
import { expectShape } from '../http/client.ts';
import { type GiteaApi, listOf, User } from './api.ts';
import { type ReviewRow, submittedAt } from './reviews.ts';
import type { GiteaTimeline } from './timeline.ts';

const Remark = z.object({
  id: z.int(),
  path: z.string(),
  position: z.int(),
  original_position: z.int(),
  resolver: z.null().or(User),
});

/** A thread is one review's remarks on one line. Resolving it marks the first. */
export async function readThreads(
  { http, repoPath }: GiteaApi,
  number: number,
  rows: readonly ReviewRow[],
  timeline: GiteaTimeline,
): Promise<Thread[]> {
  const fetchThreads = async (row: ReviewRow): Promise<Thread[]> => {
    // Not the first remark's author: any writer can delete that remark, and leave a reply in its place.
    const opened = { by: expectShape(User, row.user), at: submittedAt(row, timeline) };
    if (row.comments_count === 0)
      return hasLostRemarks(row) ? [{ path: null, resolved: true, opened, resolvedBy: null, deleted: true }] : [];
    const remarks = await http.get(`${repoPath}/pulls/${number}/reviews/${row.id}/comments`, listOf(Remark));
    expectCount('review comments', remarks.length, row.comments_count);
    const firsts = new Map(
      remarks
        .toSorted((a, b) => b.id - a.id)
        .map((remark) => [`${remark.position} ${remark.original_position} ${remark.path}`, remark]),
    );
    return [...firsts.values()].map(({ path, resolver }) => ({
      path,
      resolved: resolver !== null,
      opened,
      resolvedBy: resolver,
    }));
  };
  return (await Promise.all(rows.filter(({ state }) => state !== 'PENDING').map(fetchThreads))).flat();
}

/** Gitea accepts no such review without words or remarks, so someone, whom it does not name, deleted the remarks. */
function hasLostRemarks({ state, body }: ReviewRow): boolean {
  return state === 'COMMENT' && body.trim() === '';
}
