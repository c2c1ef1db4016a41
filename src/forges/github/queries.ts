// One query gives a usual change with its policy. The same selections page through what overflows.
import { ACTOR, FIRST_PAGE, PAGE, pageOf } from './api.ts';
import { COMMIT_CHECKS } from './check-queries.ts';

const POST = `body lastEditedAt author ${ACTOR} editor ${ACTOR} userContentEdits(first: ${PAGE}) { totalCount nodes { editor ${ACTOR} } }`;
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
    `reviews(${page}) ${pageOf(`id state createdAt submittedAt authorCanPushToRepository commit { oid } ${POST}`)}`,
  comments: (page: string) => `comments(${page}) ${pageOf(`createdAt ${POST}`)}`,
  // Its totalCount also counts the kinds of item that were not asked for.
  timelineItems: (page: string) =>
    `timelineItems(${page}, itemTypes: [${TIMELINE_TYPES.join(', ')}]) { pageInfo { hasNextPage endCursor } nodes { ${TIMELINE_ITEM} } }`,
};

export function branchRules(page: string): string {
  const parameters = `... on RequiredStatusChecksParameters { requiredStatusChecks { context integrationId } }
    ... on WorkflowsParameters { workflows { path } }`;
  return `rules(${page}) ${pageOf(`type parameters { ${parameters} }`)}`;
}

/** The fields of a pull request that a verdict usually needs, with a full page of files and `count` of each other list. */
export const pullFields = (count: number): string => `
  id number title state isDraft isCrossRepository createdAt mergeable changedFiles
  headRefOid headRefName baseRefName baseRefOid author ${ACTOR}
  headRef { target { oid } } headRepository { nameWithOwner } repository { databaseId defaultBranchRef { name } }
  reviewThreads { totalCount }
  baseRef {
    target { oid }
    refUpdateRule { requiredStatusCheckContexts }
    branchProtectionRule { requiresStatusChecks requiredStatusCheckContexts requiredStatusChecks { context app { databaseId } } }
    ${branchRules(FIRST_PAGE)}
  }
  lastCommit: commits(last: 1) { nodes { commit { ${COMMIT_CHECKS} } } }
  ${Object.values(CONNECTIONS)
    .map((connection) => connection(connection === CONNECTIONS.files ? FIRST_PAGE : `first: ${count}`))
    .join('\n')}`;

/** Every merge queue keeps a branch at each of its groups' commits. */
export function groupBranches(page: string): string {
  return `refs(refPrefix: "refs/heads/gh-readonly-queue/", ${page}) ${pageOf('name target { oid }')}`;
}

const TWIN = 'nodes { number state headRefOid repository { id } }';

const COMMIT_TWINS = `associatedPullRequests(last: 20) { ${TWIN} }`;

/** What is read of the head commit. */
export const HEAD_FIELDS = `${COMMIT_CHECKS} ${COMMIT_TWINS}`;

/** A commit's own list leaves out pull requests from forks, and all once the default branch holds the commit. */
const TWIN_FIELDS = `
  home: repository { id ${groupBranches(FIRST_PAGE)} pullRequests(${FIRST_PAGE}, states: OPEN, orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { number headRefOid } } }
  ofBranch: headRef { associatedPullRequests(first: 20, states: OPEN) { ${TWIN} } }
  lastCommit: commits(last: 1) { nodes { commit { ${COMMIT_TWINS} } } }`;

export const PULL_FIELDS = pullFields(PAGE) + TWIN_FIELDS;

export const FILE_ENTRY = '{ object { ... on Blob { text isBinary isTruncated } } }';

/** A query on one repository. `variables` declares those beyond `$owner` and `$name`. */
export function repositoryQuery(variables: string, fields: string): string {
  return `query($owner: String!, $name: String!${variables && `, ${variables}`}) { repository(owner: $owner, name: $name) { ${fields} } }`;
}
