import * as z from 'zod';
import type { Post, Review } from '../../core/evidence/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { Instant } from '../../core/time.ts';
import { bodyToKeep, DELETED_ACCOUNT } from '../collecting.ts';
import { ACTOR, at, take } from './api.ts';
import { FIRST_PAGE } from './lists.ts';
import { Actor, NamedActor, Oid, type Pull } from './pull.ts';
import { selectNode } from './selecting.ts';
import type { Timeline } from './timeline.ts';

const PostNode = z.object({
  id: z.string(),
  body: z.string(),
  createdAt: Instant,
  lastEditedAt: Instant.nullable(),
  author: Actor,
  editor: NamedActor,
});
type PostNode = z.infer<typeof PostNode>;

const EDITS = `userContentEdits(${FIRST_PAGE}) { totalCount nodes { editor ${ACTOR} } }`;
const Edits = z.object({ totalCount: z.int(), nodes: z.array(z.object({ editor: Actor })) }).nullable();

const ReviewNode = z.object({
  ...PostNode.shape,
  state: z.enum(['PENDING', 'COMMENTED', 'APPROVED', 'CHANGES_REQUESTED', 'DISMISSED']),
  submittedAt: Instant.nullable(),
  authorCanPushToRepository: z.boolean(),
  commit: Oid.nullable(),
});

const REVIEW_STATES = {
  COMMENTED: 'commented',
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes-requested',
  DISMISSED: 'dismissed',
} as const;

/**
 * Any writer can edit a bot's post, and the bot's next edit hides that from `editor`. So every edit of a post that a
 * rule reads is checked. Null where they are not all known.
 */
async function fetchOtherEditors({ api }: Pull, post: PostNode, needs: Needs): Promise<string[] | null> {
  const { id, author, editor, lastEditedAt } = post;
  if (lastEditedAt === null && editor === null) return [];
  const edits = needs.reviewers.has(author.login.toLowerCase())
    ? take(Edits, at(await selectNode(api, id, 'Comment', EDITS), 'userContentEdits'))
    : null;
  const others = [editor ?? DELETED_ACCOUNT, ...(edits?.nodes.map((edit) => edit.editor) ?? [])].filter(
    (each) => each.id !== author.id || each.login !== author.login,
  );
  const isWhole = edits !== null && edits.totalCount > 0 && edits.nodes.length === edits.totalCount;
  return others.length > 0 || isWhole ? [...new Set(others.map(({ login }) => login))] : null;
}

async function fetchPost(pull: Pull, node: PostNode, postedAt: Instant, needs: Needs): Promise<Post> {
  const { author, body, lastEditedAt } = node;
  return {
    author,
    at: postedAt,
    body: bodyToKeep(author, body, needs),
    editedAt: lastEditedAt,
    otherEditors: await fetchOtherEditors(pull, node, needs),
  };
}

export async function fetchComments(pull: Pull, needs: Needs): Promise<Post[]> {
  const nodes = await pull.nodes('comments', PostNode);
  return Promise.all(nodes.map((node) => fetchPost(pull, node, node.createdAt, needs)));
}

export async function fetchReviews(pull: Pull, timeline: () => Promise<Timeline>, needs: Needs): Promise<Review[]> {
  const nodes = await pull.nodes('reviews', ReviewNode);
  const events = nodes.some(({ state }) => state === 'DISMISSED') ? await timeline() : [];
  const dismissals = events.filter((item) => item.__typename === 'ReviewDismissedEvent');
  const reviews = nodes.map(async (node, index): Promise<Review | []> => {
    if (node.state === 'PENDING') return [];
    const dismissal = dismissals.find(({ review }) => review?.id === node.id);
    return {
      ...(await fetchPost(pull, node, node.submittedAt ?? node.createdAt, needs)),
      sequence: index + 1,
      state: REVIEW_STATES[node.state],
      commit: node.commit?.oid ?? null,
      canWrite: node.authorCanPushToRepository,
      ...(dismissal && {
        dismissal: {
          at: dismissal.createdAt,
          was: dismissal.previousReviewState === 'APPROVED' ? 'approved' : 'changes-requested',
          by: dismissal.actor,
        },
      }),
    };
  });
  return (await Promise.all(reviews)).flat();
}
