import { canPush } from '../accounts.ts';
import type { Comment, Pull, Repo, Review, Thread, TimelineEvent } from '../state.ts';
import { connection } from './connection.ts';
import { commitView } from './git.ts';
import { actorView, userView } from './people.ts';

/** Newest first. Once there is an edit, the original text is listed too, as its author's. */
function revisionsOf({ author, createdAt, body, edits }: Comment) {
  if (edits.length === 0) return [];
  return [{ editor: author, at: createdAt }, ...edits]
    .map(({ editor, at }, index) => {
      const diff = edits[index]?.replaced ?? body;
      return { editor: actorView(editor), editedAt: at, createdAt: at, deletedAt: null, deletedBy: null, diff };
    })
    .reverse();
}

export function commentView(repo: Repo, pull: Pull, comment: Comment) {
  const { id, author, body, createdAt, isMinimized } = comment;
  const edit = comment.edits.at(-1);
  return {
    __typename: 'IssueComment',
    id: `IC_${repo.id}_${pull.number}_${id}`,
    databaseId: id,
    fullDatabaseId: String(id),
    url: `${repo.url}/pull/${pull.number}#issuecomment-${id}`,
    author: actorView(author),
    authorAssociation: canPush(repo, author) ? 'MEMBER' : 'NONE',
    body,
    createdAt,
    publishedAt: createdAt,
    updatedAt: edit?.at ?? createdAt,
    lastEditedAt: edit?.at,
    editor: actorView(edit?.editor),
    includesCreatedEdit: edit !== undefined,
    isMinimized,
    minimizedReason: isMinimized ? 'outdated' : null,
    userContentEdits: (args) => connection(revisionsOf(comment), args, (revision) => revision),
  };
}

export function reviewView(repo: Repo, pull: Pull, review: Review) {
  const inline = () =>
    pull.threads.flatMap((thread) => (thread.review === review ? lineComments(repo, pull, thread) : []));
  return {
    ...commentView(repo, pull, review),
    __typename: 'PullRequestReview',
    id: `PRR_${repo.id}_${pull.number}_${review.id}`,
    url: `${repo.url}/pull/${pull.number}#pullrequestreview-${review.id}`,
    state: review.state,
    submittedAt: review.state === 'PENDING' ? null : review.createdAt,
    authorCanPushToRepository: canPush(repo, review.author),
    commit: () => commitView(repo, review.commit),
    comments: (args) => connection(inline(), args, (view) => view),
  };
}

function lineComments(repo: Repo, pull: Pull, thread: Thread) {
  return thread.comments.map((comment) => ({
    ...commentView(repo, pull, comment),
    __typename: 'PullRequestReviewComment',
    url: `${repo.url}/pull/${pull.number}#discussion_r${comment.id}`,
    path: thread.path,
    outdated: thread.isOutdated,
    commit: () => commitView(repo, pull.head),
    originalCommit: () => commitView(repo, thread.review.commit),
    pullRequestReview: () => reviewView(repo, pull, thread.review),
  }));
}

export function threadView(repo: Repo, pull: Pull, thread: Thread) {
  const { id, path, isResolved, isOutdated } = thread;
  const comments = (args) => connection(lineComments(repo, pull, thread), args, (view) => view);
  // The field can only hold a User.
  const resolvedBy = isResolved && thread.resolvedBy?.type === 'User' ? userView(thread.resolvedBy) : null;
  return {
    __typename: 'PullRequestReviewThread',
    id: `PRRT_${id}`,
    path,
    isResolved,
    resolvedBy,
    isOutdated,
    line: 1,
    comments,
  };
}

export const labelView = (repo: Repo, name: string) => ({
  id: `LA_${name}`,
  name,
  createdAt: null,
  updatedAt: null,
  ...repo.labels.get(name),
});

function eventView(repo: Repo, pull: Pull, event: TimelineEvent) {
  return {
    ...event,
    __typename: event.type,
    id: `E_${event.id}`,
    actor: actorView(event.actor),
    enqueuer: userView(event.enqueuer),
    requestedReviewer: actorView(event.requestedReviewer),
    label: () => labelView(repo, event.label),
    review: () => event.review && reviewView(repo, pull, event.review),
    commit: () => commitView(repo, event.commit),
    beforeCommit: () => commitView(repo, event.beforeCommit),
    afterCommit: () => commitView(repo, event.afterCommit),
  };
}

const itemTypeOf = (type: string) => type.replaceAll(/\B[A-Z]/g, '_$&').toUpperCase();

export const pullCommitView = (repo: Repo, commit) => ({
  __typename: 'PullRequestCommit',
  id: `PURC_${commit.oid}`,
  commit: commitView(repo, commit),
});

/** As on GitHub, `totalCount` ignores `itemTypes`; `filteredCount` heeds it. */
export function timelineOf(repo: Repo, pull: Pull, commits, args) {
  const item = (type: string, at: string, order: number, view: () => unknown) => ({ type, at, order, view });
  const all = [
    ...commits.map((each) => item('PullRequestCommit', each.date, each.order, () => pullCommitView(repo, each))),
    ...pull.comments.map((each) => item('IssueComment', each.createdAt, each.id, () => commentView(repo, pull, each))),
    ...pull.reviews.map((each) =>
      item('PullRequestReview', each.createdAt, each.id, () => reviewView(repo, pull, each)),
    ),
    ...pull.timeline.map((each) => item(each.type, each.createdAt, each.id, () => eventView(repo, pull, each))),
  ];
  const wanted = all
    .filter(({ type }) => args.itemTypes?.includes(itemTypeOf(type)) ?? true)
    .filter(({ at }) => !args.since || Date.parse(at) >= Date.parse(args.since))
    .sort((a, b) => a.order - b.order);
  return connection(wanted, args, ({ view }) => view(), { handled: ['itemTypes', 'since'], totalCount: all.length });
}
