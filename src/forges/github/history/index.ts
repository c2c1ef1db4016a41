import * as z from 'zod';
import { Sha } from '../../../core/evidence/sha.ts';
import { Instant } from '../../../core/time.ts';
import { expectCount } from '../../collecting.ts';
import type { Connection } from '../../forge.ts';
import type { BranchCommit, MergeHistory, MergePage } from '../../history.ts';
import { changeUrlOn } from '../../hosts.ts';
import { unusableAnswer } from '../../http/error.ts';
import { repoUrl } from '../../site.ts';
import { at, openApi, PAGE, take, ACTOR, FIRST_PAGE, NEXT_PAGE } from '../api.ts';
import { HOSTING } from '../facts.ts';
import { Actor, Oid } from '../pull.ts';
import { COMMIT_POLICY } from '../policy-file.ts';
import { repositoryQuery } from '../queries.ts';
import { openBatches } from './batches.ts';
import { openPolicies, ROOT_ENTRIES } from './policies.ts';

const LIST_QUERY = repositoryQuery(
  '$after: String',
  `defaultBranchRef { name target { oid } }
  pullRequests(${NEXT_PAGE}, states: MERGED, orderBy: { field: UPDATED_AT, direction: DESC }) {
    totalCount pageInfo { hasNextPage endCursor }
    nodes { number title baseRefName updatedAt mergedAt author ${ACTOR} mergedBy ${ACTOR} mergeCommit { oid } }
  }`,
);

const Listed = z.object({
  defaultBranchRef: z.object({ name: z.string(), target: Oid }),
  pullRequests: z.object({
    totalCount: z.int(),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
    nodes: z.array(
      z.object({
        number: z.int(),
        title: z.string(),
        baseRefName: z.string(),
        updatedAt: Instant,
        mergedAt: Instant,
        author: Actor,
        mergedBy: Actor,
        mergeCommit: Oid.nullable(),
      }),
    ),
  }),
});

const COMMITS_QUERY = repositoryQuery(
  '$sha: GitObjectID!',
  `object(oid: $sha) { ${COMMIT_POLICY} ... on Commit { history(${FIRST_PAGE}) { nodes {
    oid message committedDate author { email user { login } } parents(first: 2) { nodes { oid } }
    associatedPullRequests(first: 10) { nodes { merged } } ${ROOT_ENTRIES}
  } } } }`,
);

const CommitNode = z.object({
  oid: Sha,
  message: z.string(),
  committedDate: Instant,
  author: z.object({ email: z.string().nullish(), user: z.object({ login: z.string() }).nullable() }).nullable(),
  parents: z.object({ nodes: z.array(Oid) }),
  associatedPullRequests: z.object({ nodes: z.array(z.object({ merged: z.boolean() })) }),
});

export function openHistory(connection: Connection): MergeHistory {
  const { site } = connection;
  const api = openApi(connection);
  const policies = openPolicies(api);
  const merged = new Set<string>();

  async function readPage(after?: string): Promise<MergePage> {
    const answer = at(await api.query(LIST_QUERY, { ...api.repository, after }), 'repository');
    const { defaultBranchRef, pullRequests } = take(Listed, answer);
    const { hasNextPage, endCursor } = pullRequests.pageInfo;
    const merges = pullRequests.nodes.map(({ baseRefName, author, mergedBy, mergeCommit, ...node }) => ({
      ...node,
      url: changeUrlOn(HOSTING, site, node.number),
      author: { login: author.login, bot: author.bot },
      base: baseRefName,
      mergedBy: mergedBy.login,
      mergeCommit: mergeCommit?.oid ?? null,
    }));
    const defaultBranch = { name: defaultBranchRef.name, tip: defaultBranchRef.target.oid };
    // Later pages lack what was merged or updated meanwhile, which the next audit lists first.
    if (hasNextPage || !after) expectCount('merges', merges.length, Math.min(PAGE, pullRequests.totalCount));
    if (!hasNextPage) return { defaultBranch, merges, rest: null };
    const last = merges.at(-1);
    if (!last || !endCursor || endCursor === after) throw unusableAnswer('The list of merges does not go on');
    return { defaultBranch, merges, rest: { updatedAt: last.updatedAt, read: () => readPage(endCursor) } };
  }

  function commitOf(node: unknown): BranchCommit {
    const { tree, ...fields } = { ...(node as { tree?: unknown }) };
    const { oid, message, committedDate, author, parents, associatedPullRequests } = take(CommitNode, fields);
    policies.noteRoot(oid, tree);
    if (associatedPullRequests.nodes.some((pull) => pull.merged)) merged.add(oid);
    return {
      sha: oid,
      parents: parents.nodes.map((parent) => parent.oid),
      message,
      author: author?.user?.login ?? author?.email ?? '',
      committedAt: committedDate,
      url: `${repoUrl(site)}/commit/${oid}`,
    };
  }

  return {
    ...openBatches(api, site),
    listMerges: () => readPage(),
    async readCommits(sha) {
      const data = await api.query(COMMITS_QUERY, { ...api.repository, sha });
      const top = at(data, 'repository', 'object');
      const nodes = at(top, 'history', 'nodes');
      const commits = (Array.isArray(nodes) ? nodes : take(z.array(z.unknown()), nodes)).map(commitOf);
      await policies.keep(top);
      return commits;
    },
    readPolicy: (commit) => policies.lookUp(commit),
    cameByMerge: async (commit) => merged.has(commit),
  };
}
