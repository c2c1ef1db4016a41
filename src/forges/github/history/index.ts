import * as z from 'zod';
import { Sha } from '../../../core/evidence/sha.ts';
import { Instant } from '../../../core/time.ts';
import { expectCount } from '../../collecting.ts';
import type { Connection } from '../../forge.ts';
import { type HalvingAttempt, fetchHalving } from '../../halving.ts';
import type { HistoryCommit, MergeHistory, MergePage } from '../../history.ts';
import { changeUrlOn } from '../../hosts.ts';
import { unusableAnswer } from '../../http/error.ts';
import { cursorAfter, PAGE_INFO, PageInfo } from '../../paging.ts';
import { repoUrl } from '../../site.ts';
import { ACTOR, at, openApi, take, withReuse } from '../api.ts';
import { HOSTING } from '../facts.ts';
import { PAGE, SMALLEST_PAGE } from '../lists.ts';
import { Actor, Oid } from '../pull.ts';
import { COMMIT_POLICY } from '../policy-file.ts';
import { repositoryQuery } from '../queries.ts';
import { openBatches } from './batches.ts';
import { openPolicies, ROOT_ENTRIES } from './policies.ts';

const LIST_QUERY = repositoryQuery(
  '$count: Int!, $after: String',
  `defaultBranchRef { name target { oid } }
  pullRequests(first: $count, after: $after, states: MERGED, orderBy: { field: UPDATED_AT, direction: DESC }) {
    totalCount ${PAGE_INFO}
    nodes { number title baseRefName updatedAt mergedAt author ${ACTOR} mergedBy ${ACTOR} mergeCommit { oid } }
  }`,
);

const Listed = z.object({
  defaultBranchRef: z.object({ name: z.string(), target: Oid }),
  pullRequests: z.object({
    totalCount: z.int(),
    pageInfo: PageInfo,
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
  '$sha: GitObjectID!, $count: Int!',
  `object(oid: $sha) { ${COMMIT_POLICY} ... on Commit { history(first: $count) { nodes {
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
  const api = withReuse(openApi(connection));
  const policies = openPolicies(api);
  const merged = new Set<string>();

  const listSize = { current: PAGE, smallest: SMALLEST_PAGE };
  const commitsSize = { ...listSize };

  const listAfter = (after?: string): Promise<MergePage> =>
    fetchHalving(listSize, (count, attempt) => fetchMerges(count, after, attempt));

  async function fetchMerges(count: number, after: string | undefined, attempt: HalvingAttempt): Promise<MergePage> {
    const answer = at(await api.query(LIST_QUERY, { ...api.repository, count, after }, attempt), 'repository');
    const { defaultBranchRef, pullRequests } = take(Listed, answer);
    const next = cursorAfter('merges', pullRequests.pageInfo, after);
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
    if (next || !after) expectCount('merges', merges.length, Math.min(count, pullRequests.totalCount));
    if (!next) return { defaultBranch, merges, rest: null };
    const last = merges.at(-1);
    if (!last) throw unusableAnswer('The list of merges has no next page');
    return { defaultBranch, merges, rest: { updatedAt: last.updatedAt, read: () => listAfter(next) } };
  }

  function commitOf(node: unknown): HistoryCommit {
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
    listMerges: () => listAfter(),
    async readCommits(sha) {
      const data = await fetchHalving(commitsSize, (count, attempt) =>
        api.query(COMMITS_QUERY, { ...api.repository, sha, count }, attempt),
      );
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
