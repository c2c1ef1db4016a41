// One query gives a usual pull request with its policy. The same selections page through what overflows.
//
// GitHub charges a point for every 100 lists that a query could have to read, rounded. A pull request has 12 lists,
// one more for each check suite asked for, and two for each commit. The length of any other list is free.
import { PAGE_INFO } from '../paging.ts';
import { ACTOR } from './api.ts';
import { commitChecks } from './check-queries.ts';
import { FIRST_PAGE, PAGE, pageOf } from './lists.ts';

/** How much of each list the first query asks for. */
export type ListSizes = Readonly<Record<'suites' | 'commits' | 'files' | 'others', number>>;

/** One point. */
export const ALONE: ListSizes = { suites: 50, commits: 40, files: PAGE, others: PAGE };
/** Three points for ten. */
export const IN_BATCH: ListSizes = { suites: 12, commits: 5, files: PAGE, others: 50 };

export function scaled({ suites, commits, files, others }: ListSizes, factor: number): ListSizes {
  const scale = (size: number): number => Math.ceil(size * factor);
  return { suites: scale(suites), commits: scale(commits), files: scale(files), others: scale(others) };
}

const POST = `id body createdAt lastEditedAt author ${ACTOR} editor ${ACTOR}`;
const LABELLING = `createdAt actor ${ACTOR} label { name updatedAt }`;

const TIMELINE_TYPES = [
  'HEAD_REF_FORCE_PUSHED_EVENT',
  'BASE_REF_CHANGED_EVENT',
  'AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT',
  'REVIEW_DISMISSED_EVENT',
  'LABELED_EVENT',
  'UNLABELED_EVENT',
];

const TIMELINE_ITEM = `__typename
  ... on HeadRefForcePushedEvent { createdAt beforeCommit { oid } afterCommit { oid } }
  ... on BaseRefChangedEvent { createdAt }
  ... on AutomaticBaseChangeSucceededEvent { createdAt }
  ... on ReviewDismissedEvent { createdAt previousReviewState actor ${ACTOR} review { id } }
  ... on LabeledEvent { ${LABELLING} }
  ... on UnlabeledEvent { ${LABELLING} }`;

const COMMIT = `commit {
  oid message parents(first: 2) { totalCount nodes { oid } }
  author { email user { login } } committer { user { login } }
  authors(first: ${PAGE}) { totalCount nodes { user { login } } }
  signature { isValid wasSignedByGitHub signer { login } }
}`;

/** Each takes the arguments that pick a page. */
export const CONNECTIONS = {
  labels: (page: string) => `labels(${page}) ${pageOf('name')}`,
  files: (page: string) => `files(${page}) ${pageOf('path changeType additions deletions')}`,
  commits: (page: string) => `commits(${page}) ${pageOf(COMMIT)}`,
  reviews: (page: string) =>
    `reviews(${page}) ${pageOf(`state submittedAt authorCanPushToRepository commit { oid } ${POST}`)}`,
  comments: (page: string) => `comments(${page}) ${pageOf(POST)}`,
  // Its totalCount also counts the kinds of item that were not asked for.
  timelineItems: (page: string) =>
    `timelineItems(${page}, itemTypes: [${TIMELINE_TYPES.join(', ')}]) { ${PAGE_INFO} nodes { ${TIMELINE_ITEM} } }`,
};

export function branchRules(page: string): string {
  const parameters = `... on RequiredStatusChecksParameters { requiredStatusChecks { context integrationId } }
    ... on WorkflowsParameters { workflows { path } }`;
  return `rules(${page}) ${pageOf(`type parameters { ${parameters} }`)}`;
}

/** The fields of a pull request that a verdict usually needs. `ofHead` are further fields of its last commit. */
export const pullFields = (sizes: ListSizes, ofHead: string): string => `
  id number title state isDraft isCrossRepository createdAt mergeable mergeStateStatus changedFiles
  headRefOid headRefName baseRefName baseRefOid author ${ACTOR}
  headRef { target { oid } } headRepository { nameWithOwner } repository { databaseId defaultBranchRef { name } }
  reviewThreads { totalCount }
  baseRef {
    target { oid }
    refUpdateRule { requiredStatusCheckContexts }
    branchProtectionRule { requiresStatusChecks requiredStatusCheckContexts requiredStatusChecks { context app { databaseId } } }
    ${branchRules(FIRST_PAGE)}
  }
  lastCommit: commits(last: 1) { nodes { commit { ${commitChecks(sizes.suites)} ${ofHead} } } }
  ${CONNECTIONS.files(`first: ${sizes.files}`)}
  ${CONNECTIONS.commits(`first: ${sizes.commits}`)}
  ${[CONNECTIONS.labels, CONNECTIONS.reviews, CONNECTIONS.comments, CONNECTIONS.timelineItems]
    .map((connection) => connection(`first: ${sizes.others}`))
    .join('\n')}`;

/** Every merge queue keeps a branch at each of its groups' commits. */
export function groupBranches(page: string): string {
  return `refs(refPrefix: "refs/heads/gh-readonly-queue/", ${page}) ${pageOf('name target { oid }')}`;
}

const ASSOCIATED = 'nodes { number state headRefOid repository { id } }';

const PULLS_OF_COMMIT = `associatedPullRequests(last: 20) { ${ASSOCIATED} }`;

/** What is read of the head commit. */
export const HEAD_FIELDS = `${commitChecks(ALONE.suites)} ${PULLS_OF_COMMIT}`;

/** A commit's own list leaves out pull requests from forks, and all once the default branch holds the commit. */
export const HOME_FIELDS = `id ${groupBranches(FIRST_PAGE)}
  pullRequests(${FIRST_PAGE}, states: OPEN, orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { number headRefOid } }`;

/** With what publishing a status needs. */
export const livePullFields = (sizes: ListSizes): string => `${pullFields(sizes, PULLS_OF_COMMIT)} isInMergeQueue
  ofBranch: headRef { associatedPullRequests(first: 20, states: OPEN) { ${ASSOCIATED} } }`;

export const FILE_ENTRY = '{ object { ... on Blob { text isBinary isTruncated } } }';

/** A query on one repository. `variables` declares those beyond `$owner` and `$name`. */
export function repositoryQuery(variables: string, fields: string): string {
  return `query($owner: String!, $name: String!${variables && `, ${variables}`}) { repository(owner: $owner, name: $name) { ${fields} } }`;
}

interface PullsQuery {
  readonly text: string;
  readonly variables: Readonly<Record<string, number>>;
  /** Where the repository holds each pull request. */
  readonly aliases: readonly string[];
}

export function pullsQuery(numbers: readonly number[], fields: string, ofRepository = ''): PullsQuery {
  const aliases = numbers.map((_number, index) => `pullRequest${index || ''}`);
  const query = repositoryQuery(
    aliases.map((alias) => `$${alias}: Int!`).join(', '),
    `${ofRepository} ${aliases.map((alias) => `${alias}: pullRequest(number: $${alias}) { ...pull }`).join(' ')}`,
  );
  return {
    text: `${query} fragment pull on PullRequest { ${fields} }`,
    variables: Object.fromEntries(aliases.map((alias, index) => [alias, numbers[index] as number])),
    aliases,
  };
}
