import * as z from 'zod';
import type { Thread } from '../../core/evidence/evidence.ts';
import { Instant, latest } from '../../core/time.ts';
import { ACTOR, allNodes, at, FIRST_PAGE, NEXT_PAGE, pageOf, take } from './api.ts';
import { Actor, NamedActor, type Pull } from './pull.ts';

const FIELDS = `isResolved path resolvedBy { __typename login databaseId } comments(first: 1) { nodes { createdAt author ${ACTOR} pullRequestReview { submittedAt } } }`;

/** A comment shows once its review is submitted, which can be long after it was written. */
const FirstComment = z
  .object({
    createdAt: Instant,
    author: Actor,
    pullRequestReview: z.object({ submittedAt: Instant.nullable() }).nullable(),
  })
  .transform(({ createdAt, author, pullRequestReview }) => ({
    by: author,
    at: latest([createdAt, pullRequestReview?.submittedAt ?? null]) ?? createdAt,
  }));

const ThreadNode = z
  .object({
    isResolved: z.boolean(),
    path: z.string().nullish(),
    resolvedBy: NamedActor,
    comments: z.object({ nodes: z.array(FirstComment) }),
  })
  .transform(({ isResolved, path, resolvedBy, comments }): Thread => {
    const [opened] = comments.nodes;
    return {
      resolved: isResolved,
      path: path ?? null,
      ...(opened && { opened }),
      resolvedBy: isResolved ? resolvedBy : null,
    };
  });

/** Asking who opened each thread costs a point, so the first answer only counts them. */
export async function fetchThreads(pull: Pull): Promise<Thread[]> {
  if (take(z.int(), pull.field('reviewThreads', 'totalCount')) === 0) return [];
  const readPage = async (after?: string): Promise<unknown> =>
    at(await pull.reread(`reviewThreads(${after ? NEXT_PAGE : FIRST_PAGE}) ${pageOf(FIELDS)}`, after), 'reviewThreads');
  return allNodes('review threads', ThreadNode, await readPage(), readPage);
}
