import { canPush, demand, may } from '../accounts.ts';
import { refuse, unmodelled } from '../errors.ts';
import type { Repo, Token } from '../state.ts';
import { connection } from './connection.ts';
import { findObject, refView } from './git.ts';
import { organizationView, userView } from './people.ts';
import { pullsOf, pullView } from './pull.ts';
import { queueView } from './queue.ts';
import { protectionView, rulesetView } from './rules.ts';

function refsOf(repo: Repo, args) {
  if (!args.refPrefix.startsWith('refs/heads/')) unmodelled(`refs under ${args.refPrefix}`);
  if (args.orderBy && args.orderBy.field !== 'ALPHABETICAL') unmodelled(`ordering refs by ${args.orderBy.field}`);
  const folder = args.refPrefix.slice('refs/heads/'.length);
  const names = [...repo.branches.keys()].filter((name) => name.startsWith(folder) && name.includes(args.query ?? ''));
  return connection(
    names,
    args,
    (name) => ({ ...refView(repo, name), name: name.slice(folder.length), prefix: args.refPrefix }),
    {
      handled: ['refPrefix', 'query', 'orderBy', 'direction'],
      sortKey: (name) => name,
      descending: (args.orderBy?.direction ?? args.direction) === 'DESC',
    },
  );
}

function collaboratorsOf(repo: Repo, args, token: Token) {
  if (!token.app && !canPush(repo, token.account))
    refuse(403, 'Must have push access to view repository collaborators.');
  const accounts = [...repo.roles.keys()].filter(
    ({ login }) => (args.login ?? login) === login && login.includes(args.query ?? ''),
  );
  const edge = (account) => ({ permission: repo.roles.get(account) });
  return connection(accounts, args, userView, { handled: ['login', 'query', 'affiliation'], edge });
}

export function repositoryView(repo: Repo) {
  const needing = (permission: string, resolve) => (args, token: Token) => {
    demand(token, repo, permission);
    return resolve(args);
  };
  return {
    __typename: 'Repository',
    id: `R_${repo.id}`,
    databaseId: repo.id,
    name: repo.name,
    nameWithOwner: `${repo.owner}/${repo.name}`,
    url: repo.url,
    owner: () => organizationView(repo.site),
    isPrivate: true,
    visibility: 'PRIVATE',
    isFork: false,
    isArchived: false,
    isEmpty: false,
    autoMergeAllowed: false,
    deleteBranchOnMerge: false,
    mergeCommitAllowed: repo.mergeMethods.includes('merge'),
    squashMergeAllowed: repo.mergeMethods.includes('squash'),
    rebaseMergeAllowed: repo.mergeMethods.includes('rebase'),
    /** The person's role, however narrow the token. Null for an app. */
    viewerPermission: (_, token: Token) => (token.app ? null : (repo.roles.get(token.account) ?? 'READ')),
    viewerCanAdminister: (_, token: Token) => repo.roles.get(token.account) === 'ADMIN',
    collaborators: (args, token: Token) => collaboratorsOf(repo, args, token),

    defaultBranchRef: needing('contents', () => refView(repo, repo.defaultBranch)),
    ref: needing('contents', ({ qualifiedName }) => refView(repo, qualifiedName.replace(/^refs\/heads\//, ''))),
    refs: needing('contents', (args) => refsOf(repo, args)),
    object: needing('contents', (args) => findObject(repo, args)),
    pullRequests: needing('pull_requests', (args) => pullsOf(repo, repo.pulls, args)),
    pullRequest: needing('pull_requests', ({ number }) =>
      pullView(
        repo,
        repo.pulls[number - 1] ?? refuse(404, `Could not resolve to a PullRequest with the number of ${number}.`),
      ),
    ),
    mergeQueue: ({ branch }) => queueView(repo, branch ?? repo.defaultBranch),
    rulesets: (args) =>
      connection(repo.rulesets, args, (each) => rulesetView(repo, each), { handled: ['includeParents', 'targets'] }),
    branchProtectionRules(args, token: Token) {
      if (token.app) demand(token, repo, 'administration');
      const visible = may(token, repo, 'administration') ? [...repo.protections] : [];
      return connection(visible, args, (each) => protectionView(repo, ...each));
    },
  };
}
