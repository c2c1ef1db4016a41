import { canPush } from '../accounts.ts';
import { latestByAuthor, verdictsOf } from '../discussion.ts';
import { unmodelled } from '../errors.ts';
import { type FileChange, hunkOf } from '../git/diff.ts';
import { onceComputed } from '../lazy.ts';
import { mergeabilityOf, mergeStateOf } from '../merging.ts';
import { branchTip, contentOf, entryOf, MAX_COMMITS, MAX_FILES } from '../pulls.ts';
import { queueRule, reviewDecision } from '../rules.ts';
import type { Pull, Repo, Review, Token } from '../state.ts';
import { connection } from './connection.ts';
import { commentView, labelView, pullCommitView, reviewView, threadView, timelineOf } from './discussion.ts';
import { commitView, refView } from './git.ts';
import { actorView, organizationView } from './people.ts';
import { queueEntryView, queueView } from './queue.ts';
import { repositoryView } from './repository.ts';

/** A rename does not show its old path. */
function fileView(change: FileChange) {
  const { path, previousPath, before, after } = change;
  const { additions, deletions } = hunkOf(change);
  const changeType = previousPath ? 'RENAMED' : !before ? 'ADDED' : after ? 'MODIFIED' : 'DELETED';
  return { path, changeType, additions, deletions };
}

function contentFields(repo: Repo, pull: Pull) {
  const total = (side: string) => contentOf(pull).files.reduce((sum, file) => sum + hunkOf(file)[side], 0);
  return {
    changedFiles: () => contentOf(pull).files.length,
    additions: () => total('additions'),
    deletions: () => total('deletions'),
    files: (args) => connection(contentOf(pull).files.slice(0, MAX_FILES), args, fileView),
    /** Past the cap, the list stops short of the head. */
    commits(args) {
      const { commits } = contentOf(pull);
      const view = (commit) => pullCommitView(repo, commit);
      return connection(commits.slice(0, MAX_COMMITS), args, view, { totalCount: commits.length });
    },
  };
}

function discussionFields(repo: Repo, pull: Pull) {
  const listed = (reviews: Review[], args) =>
    connection(reviews, args, (review) => reviewView(repo, pull, review), {
      handled: ['states', 'author', 'writersOnly'],
    });
  return {
    labels: (args) => connection(pull.labels, args, (name) => labelView(repo, name), { handled: ['orderBy'] }),
    comments: (args) => connection(pull.comments, args, (comment) => commentView(repo, pull, comment)),
    reviews(args, token: Token) {
      const reviews = pull.reviews
        .filter(({ state, author }) => state !== 'PENDING' || author === token.account)
        .filter(
          ({ state, author }) =>
            (args.states?.includes(state) ?? true) && (!args.author || author?.login === args.author),
        );
      return listed(reviews, args);
    },
    latestReviews: (args) => listed(latestByAuthor(pull.reviews.filter(({ state }) => state !== 'PENDING')), args),
    latestOpinionatedReviews: (args) =>
      listed(
        verdictsOf(pull).filter(({ author }) => !args.writersOnly || canPush(repo, author)),
        args,
      ),
    reviewDecision: () => reviewDecision(repo, pull),
    reviewRequests: (args) =>
      connection(pull.reviewRequests, args, (account) => ({
        asCodeOwner: false,
        requestedReviewer: actorView(account),
      })),
    reviewThreads: (args) => connection(pull.threads, args, (thread) => threadView(repo, pull, thread)),
    timelineItems: (args) => timelineOf(repo, pull, contentOf(pull).commits, args),
  };
}

function stackFields(repo: Repo, pull: Pull) {
  const { stack } = pull;
  const entryView = (member: Pull) => ({
    id: `PRSE_${member.number}`,
    position: stack.indexOf(member) + 1,
    pullRequest: () => pullView(repo, member),
    stack: stackView,
  });
  const stackView = () => ({
    id: `PRS_${stack[0].number}`,
    number: stack[0].number,
    size: stack.length,
    baseRefName: stack[0].base,
    entries: (args) => connection(stack, args, entryView),
  });
  return { stack: stack && stackView, stackEntry: stack && entryView(pull) };
}

function forkView(repo: Repo, { fork }: Pull) {
  const owner = actorView(repo.site.accounts.get(fork.owner));
  const nameWithOwner = `${fork.owner}/${repo.name}`;
  return {
    id: `R_fork_${nameWithOwner}`,
    name: repo.name,
    nameWithOwner,
    url: `${repo.site.url}/${nameWithOwner}`,
    owner,
    isFork: true,
  };
}

export function pullView(repo: Repo, pull: Pull) {
  const { number, title, body, state, isDraft, createdAt, updatedAt, closedAt, merged, fork } = pull;
  const url = `${repo.url}/pull/${number}`;
  return {
    __typename: 'PullRequest',
    id: `PR_${repo.id}_${number}`,
    number,
    url,
    permalink: url,
    title,
    body,
    state,
    isDraft,
    createdAt,
    updatedAt,
    closedAt,
    closed: state !== 'OPEN',
    author: actorView(pull.author),
    authorAssociation: canPush(repo, pull.author) ? 'MEMBER' : 'NONE',
    repository: () => repositoryView(repo),

    headRefName: pull.branch,
    headRefOid: pull.head.oid,
    headRef: () => refView(repo, pull.branch, branchTip(repo, pull)),
    headRepository: () => (fork ? forkView(repo, pull) : repositoryView(repo)),
    headRepositoryOwner: () => (fork ? forkView(repo, pull).owner : organizationView(repo.site)),
    isCrossRepository: fork !== null,
    baseRefName: pull.base,
    baseRefOid: pull.baseCommit.oid,
    baseRef: () => refView(repo, pull.base),
    baseRepository: () => repositoryView(repo),

    mergeable: () => onceComputed(repo, pull, mergeabilityOf),
    mergeStateStatus: () => onceComputed(repo, pull, mergeStateOf),
    merged: merged !== null,
    mergedAt: merged?.at,
    mergedBy: actorView(merged?.by),
    mergeCommit: () => commitView(repo, merged?.commit),
    autoMergeRequest: null,
    isMergeQueueEnabled: () => queueRule(repo, pull.base) !== undefined,
    isInMergeQueue: () => entryOf(repo, pull) !== undefined,
    mergeQueue: () => queueView(repo, pull.base),
    mergeQueueEntry: () => queueEntryView(repo, entryOf(repo, pull)),
    ...stackFields(repo, pull),
    ...contentFields(repo, pull),
    ...discussionFields(repo, pull),
  };
}

export function pullsOf(repo: Repo, pulls: Pull[], args) {
  const { states, labels, headRefName, baseRefName, orderBy } = args;
  const date =
    { CREATED_AT: 'createdAt', UPDATED_AT: 'updatedAt' }[orderBy?.field ?? 'CREATED_AT'] ??
    unmodelled(`ordering by ${orderBy.field}`);
  const wanted = pulls
    .filter(
      (pull) =>
        (states?.includes(pull.state) ?? true) && (labels?.some((label) => pull.labels.includes(label)) ?? true),
    )
    .filter((pull) => (headRefName ?? pull.branch) === pull.branch && (baseRefName ?? pull.base) === pull.base);
  return connection(wanted, args, (pull) => pullView(repo, pull), {
    handled: ['states', 'labels', 'headRefName', 'baseRefName', 'orderBy'],
    sortKey: (pull) => pull[date] + String(pull.number).padStart(8, '0'),
    descending: orderBy?.direction === 'DESC',
  });
}
