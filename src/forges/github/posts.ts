import * as z from 'zod';
import type { Post, Review } from '../../core/evidence/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { Instant } from '../../core/time.ts';
import { bodyToKeep } from '../collecting.ts';
import { Actor, Oid, type Pull } from './pull.ts';
import type { Timeline } from './timeline.ts';

const Text = z.object({
  body: z.string(),
  lastEditedAt: Instant.nullable(),
  author: Actor,
  editor: Actor,
  userContentEdits: z.object({ totalCount: z.int(), nodes: z.array(z.object({ editor: Actor })) }).nullable(),
});

const CommentNode = z.object({ ...Text.shape, createdAt: Instant });

const ReviewNode = z.object({
  ...CommentNode.shape,
  id: z.string(),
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

/** Any writer can edit a bot's post, and the bot's next edit hides that from `editor`. So every edit is checked. */
function otherEditorsOf({
  author,
  editor,
  lastEditedAt,
  userContentEdits: edits,
}: z.infer<typeof Text>): string[] | null {
  if (lastEditedAt === null && !edits?.totalCount) return [];
  const others = [editor, ...(edits?.nodes.map((edit) => edit.editor) ?? [])].filter(
    ({ id, login }) => id !== author.id || login !== author.login,
  );
  const isWhole = edits !== null && edits.totalCount > 0 && edits.nodes.length === edits.totalCount;
  return others.length > 0 || isWhole ? [...new Set(others.map(({ login }) => login))] : null;
}

function postOf(text: z.infer<typeof Text>, at: Instant, needs: Needs): Post {
  const { author, body, lastEditedAt } = text;
  return {
    author,
    at,
    body: bodyToKeep(author, body, needs),
    editedAt: lastEditedAt,
    otherEditors: otherEditorsOf(text),
  };
}

export async function commentsOf(pull: Pull, needs: Needs): Promise<Post[]> {
  return (await pull.nodes('comments', CommentNode)).map((node) => postOf(node, node.createdAt, needs));
}

export async function reviewsOf(pull: Pull, timeline: () => Promise<Timeline>, needs: Needs): Promise<Review[]> {
  const nodes = await pull.nodes('reviews', ReviewNode);
  const events = nodes.some(({ state }) => state === 'DISMISSED') ? await timeline() : [];
  const dismissals = events.filter((item) => item.__typename === 'ReviewDismissedEvent');
  return nodes.flatMap((node, index): Review | [] => {
    if (node.state === 'PENDING') return [];
    const dismissal = dismissals.find(({ review }) => review?.id === node.id);
    return {
      ...postOf(node, node.submittedAt ?? node.createdAt, needs),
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
}
