import * as z from 'zod';
import type { Thread } from '../../core/evidence/evidence.ts';
import { Instant, latest } from '../../core/time.ts';
import { ACTOR, at, take } from './api.ts';
import { fetchAllNodes, fetchFirstPage, type FetchPage, pageOf } from './lists.ts';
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

/** Each thread that is asked for adds to the points, so the first answer only counts them. */
export async function fetchThreads(pull: Pull): Promise<Thread[]> {
  const count = take(z.int(), pull.field('reviewThreads', 'totalCount'));
  if (count === 0) return [];
  const fetchPage: FetchPage = async (page, attempt) =>
    at(await pull.reread(`reviewThreads(${page}) ${pageOf(FIELDS)}`, attempt), 'reviewThreads');
  return fetchAllNodes('review threads', ThreadNode, await fetchFirstPage(fetchPage, count), fetchPage);
}
