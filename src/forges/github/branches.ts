// A hundred branches to a query, each with its protection and its pull requests; then a hundred comparisons to one.
import * as z from 'zod';
import type { BranchChange, Comparison, ListedBranch } from '../../core/branches.ts';
import { observed, type Part } from '../../core/evidence/part.ts';
import { Sha } from '../../core/evidence/sha.ts';
import {
  type BranchListing,
  type ComparisonWanted,
  inBatches,
  LISTED_COMMITS,
  type OpenBranches,
  withPatience,
} from '../branches.ts';
import { expectCount, observe } from '../collecting.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { allNodes, at, type GitHubApi, openApi, PAGE, pageOf, take } from './api.ts';
import { Oid, STATES } from './pull.ts';
import { repositoryQuery } from './queries.ts';

const MAX_BRANCHES = 20_000;
const SMALLEST_BATCH = 25;

/** Other rules, such as one on commit messages, are often set for every branch. */
const GUARDING_RULE = /^(DELETION|UPDATE|LOCK_BRANCH|PULL_REQUEST|MERGE_QUEUE|REQUIRED_(STATUS|DEPLOY)|WORKFLOWS)/;

const PULL = 'number url state isDraft headRefOid headRefName baseRefName isCrossRepository';
const Pull = z.object({
  number: z.int(),
  url: z.string(),
  state: z.enum(['OPEN', 'CLOSED', 'MERGED']),
  isDraft: z.boolean(),
  headRefOid: Sha,
  headRefName: z.string(),
  baseRefName: z.string(),
  isCrossRepository: z.boolean(),
});
const OWN_PULLS = pageOf(`${PULL} headRepository { id }`);
const OwnPull = Pull.extend({ headRepository: z.object({ id: z.string() }).nullable() });

const REF = `name target { oid } refUpdateRule { pattern } rules(first: ${PAGE}) { totalCount nodes { type } }
  associatedPullRequests(first: 10) ${OWN_PULLS}`;
const REFS = repositoryQuery(
  '$size: Int!, $after: String',
  `id defaultBranchRef { name target { oid } } refs(refPrefix: "refs/heads/", first: $size, after: $after) ${pageOf(REF)}`,
);
const MORE_PULLS = repositoryQuery(
  '$ref: String!, $after: String',
  `ref(qualifiedName: $ref) { associatedPullRequests(first: ${PAGE}, after: $after) ${OWN_PULLS} }`,
);
const OPEN_PULLS = repositoryQuery(
  '$after: String',
  `pullRequests(states: OPEN, first: ${PAGE}, after: $after) ${pageOf(PULL)}`,
);

const Rules = z.object({ totalCount: z.int(), nodes: z.array(z.object({ type: z.string() })) });
const PageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });

export const openBranches: OpenBranches = (connection, patiently) => {
  const api = withPatience(openApi(connection), patiently);
  const openPage = async (after: string | null): Promise<unknown> =>
    at(await api.query(OPEN_PULLS, { ...api.repository, after }), 'repository', 'pullRequests');
  return {
    list: (wanted) => listBranches(api, wanted),
    openChanges: async () =>
      (await allNodes('open pull requests', Pull, await openPage(null), openPage)).map((pull) => changeOf(pull, false)),
    async compare(_defaultTip, wanted) {
      const parts = [];
      for (const batch of inBatches(wanted, PAGE)) parts.push(...(await compareAll(api, batch)));
      return parts;
    },
  };
};

/** A pull request between two repositories either leaves this one or comes to it. */
function changeOf(pull: z.infer<typeof Pull>, isOutgoing: boolean): BranchChange {
  const { number, url, isCrossRepository: isCross } = pull;
  const from = isCross && !isOutgoing ? null : pull.headRefName;
  const into = isCross && isOutgoing ? null : pull.baseRefName;
  return { number, url, state: STATES[pull.state], draft: pull.isDraft, head: pull.headRefOid, from, into };
}

async function listBranches(api: GitHubApi, wanted: (name: string) => boolean): Promise<BranchListing> {
  const branches: ListedBranch[] = [];
  for (let size = PAGE, after: string | null = null, listed = 0; ; ) {
    let repository: unknown;
    try {
      repository = at(await api.query(REFS, { ...api.repository, size, after }), 'repository');
      if (size > SMALLEST_BATCH) expectNoShortage(repository);
    } catch (error) {
      if (!isTooHeavy(error) || size <= SMALLEST_BATCH) throw error;
      size /= 2;
      continue;
    }
    const id = take(z.string(), at(repository, 'id'));
    const { hasNextPage, endCursor } = take(PageInfo, at(repository, 'refs', 'pageInfo'));
    const total = take(z.int(), at(repository, 'refs', 'totalCount'));
    if (total > MAX_BRANCHES)
      throw unusableAnswer(`There are ${total} branches, and Headlock reads at most ${MAX_BRANCHES}`);
    const nodes = at(repository, 'refs', 'nodes');
    if (!Array.isArray(nodes) || (hasNextPage && (endCursor ?? after) === after))
      throw unusableAnswer('GitHub did not list the branches');
    const main = take(z.object({ name: z.string(), target: Oid }), at(repository, 'defaultBranchRef'));
    for (const node of nodes) {
      const name = take(z.string(), at(node, 'name'));
      if (wanted(name)) branches.push(await branchOf(api, id, name, node, name === main.name));
    }
    listed += nodes.length;
    // Branches come and go while a long list is read. A cursor loses none, so only one page is held to its count.
    if (after === null && !hasNextPage) expectCount('branches', listed, total);
    if (!hasNextPage) return { defaultBranch: main.name, defaultTip: main.target.oid, branches };
    expectCount('branches of a page', nodes.length, size);
    after = endCursor;
  }
}

async function branchOf(
  api: GitHubApi,
  id: string,
  name: string,
  node: unknown,
  isDefault: boolean,
): Promise<ListedBranch> {
  const morePulls = async (after: string): Promise<unknown> => {
    const data = await api.query(MORE_PULLS, { ...api.repository, ref: `refs/heads/${name}`, after });
    return at(data, 'repository', 'ref', 'associatedPullRequests');
  };
  const readChanges = async (): Promise<BranchChange[]> => {
    const pulls = await allNodes('pull requests', OwnPull, at(node, 'associatedPullRequests'), morePulls);
    return pulls.map((pull) => changeOf(pull, pull.headRepository?.id === id));
  };
  return {
    name,
    tip: await observe(async () => take(Oid, at(node, 'target')).oid),
    isProtected: await observe(async () => isProtected(node)),
    changes: isDefault ? observed([]) : await observe(readChanges),
  };
}

function isProtected(ref: unknown): boolean {
  if (take(z.object({}).nullable(), at(ref, 'refUpdateRule'))) return true;
  const { totalCount, nodes } = take(Rules, at(ref, 'rules'));
  expectCount('rules', nodes.length, totalCount);
  return nodes.some(({ type }) => GUARDING_RULE.test(type));
}

const COMMITS = `commits(last: ${LISTED_COMMITS}) { nodes { oid messageHeadline parents(first: 2) { nodes { oid } } } }`;
const Commit = z.object({ oid: Sha, messageHeadline: z.string(), parents: z.object({ nodes: z.array(Oid) }) });
const Compared = z.object({
  aheadBy: z.int(),
  behindBy: z.int(),
  headTarget: Oid,
  commits: z.object({ nodes: z.array(Commit) }).optional(),
});

async function compareAll(api: GitHubApi, wanted: readonly ComparisonWanted[]): Promise<Part<Comparison>[]> {
  const fields = wanted.map(
    ({ tip, withCommits }, n) =>
      `c${n}: compare(headRef: "${tip}") { aheadBy behindBy headTarget { oid } ${withCommits ? COMMITS : ''} }`,
  );
  const answer = await observe(async () => {
    try {
      const data = await api.query(repositoryQuery('', `defaultBranchRef { ${fields.join(' ')} }`), api.repository);
      if (wanted.length > SMALLEST_BATCH) expectNoShortage(data);
      return data;
    } catch (error) {
      if (isTooHeavy(error) && wanted.length > SMALLEST_BATCH) return null;
      throw error;
    }
  });
  if (!answer.observed) return wanted.map(() => answer);
  const main = at(answer.value, 'repository', 'defaultBranchRef');
  if (answer.value)
    return Promise.all(wanted.map(({ tip }, n) => observe(async () => comparisonOf(at(main, `c${n}`), tip))));
  const half = Math.ceil(wanted.length / 2);
  return [...(await compareAll(api, wanted.slice(0, half))), ...(await compareAll(api, wanted.slice(half)))];
}

function comparisonOf(value: unknown, tip: Sha): Comparison {
  if (value === null) throw unusableAnswer('GitHub gave none, as when two histories are unrelated');
  const { aheadBy, behindBy, headTarget, commits } = take(Compared, value);
  if (headTarget.oid !== tip) throw unusableAnswer('GitHub compared another commit');
  if (commits) expectCount('commits', commits.nodes.length, Math.min(aheadBy, LISTED_COMMITS));
  return {
    relation: aheadBy === 0 ? 'contained' : behindBy === 0 ? 'ahead' : 'diverged',
    commits: (commits?.nodes ?? []).map(({ oid, messageHeadline, parents }) => ({
      sha: oid,
      title: messageHeadline,
      parents: parents.nodes.map((parent) => parent.oid),
    })),
    isCut: aheadBy > LISTED_COMMITS,
  };
}

/** GitHub ends a query after ten seconds, or leaves out what it had no resources for. A smaller one may pass. */
function isTooHeavy(error: unknown): boolean {
  return error instanceof ForgeError && error.transient;
}

function expectNoShortage(data: unknown): void {
  try {
    take(z.unknown(), data);
  } catch (error) {
    if (isTooHeavy(error)) throw error;
  }
}
