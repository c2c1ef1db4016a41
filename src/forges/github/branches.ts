// A hundred branches to a query, each with its protection and its pull requests; then a hundred comparisons to one.
import * as z from 'zod';
import type { BranchChange, BranchComparison, ListedBranch } from '../../core/branches.ts';
import { observed } from '../../core/evidence/part.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { type BranchListing, type ComparisonWanted, LISTED_COMMITS, type OpenBranches } from '../branches.ts';
import { expectCount, observe } from '../collecting.ts';
import { type HalvingAttempt, fetchHalving, fetchInBatches } from '../halving.ts';
import { unusableAnswer } from '../http/error.ts';
import { type CursorPage, fetchByCursor, PageInfo } from '../paging.ts';
import { at, type GitHubApi, openApi, take } from './api.ts';
import { fetchAllNodes, fetchFirstPage, type FetchPage, PAGE, pageOf, SMALLEST_PAGE } from './lists.ts';
import { Oid, STATES } from './pull.ts';
import { repositoryQuery } from './queries.ts';
import { repositoryField } from './selecting.ts';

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

const Rules = z.object({ totalCount: z.int(), nodes: z.array(z.object({ type: z.string() })) });

export const openBranches: OpenBranches = (connection, waitingOutRateLimits) => {
  const api = openApi(connection, waitingOutRateLimits);
  const fetchOpen: FetchPage = async (page, attempt) => {
    const query = repositoryQuery('', `pullRequests(states: OPEN, ${page}) ${pageOf(PULL)}`);
    return at(await api.query(query, api.repository, attempt), 'repository', 'pullRequests');
  };
  const comparedAtOnce = { current: PAGE, smallest: SMALLEST_PAGE };
  return {
    list: (wanted) => listBranches(api, wanted),
    openChanges: async () =>
      (await fetchAllNodes('open pull requests', Pull, await fetchFirstPage(fetchOpen), fetchOpen)).map((pull) =>
        changeOf(pull, false),
      ),
    async compare(_defaultTip, wanted) {
      const results = await fetchInBatches(wanted, comparedAtOnce, (batch, attempt) => compareAll(api, batch, attempt));
      return Promise.all(wanted.map(({ tip }, n) => observe(async () => comparisonOf(results[n]?.(), tip))));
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

interface RefPage extends CursorPage {
  readonly repository: unknown;
}

async function fetchRefs(
  api: GitHubApi,
  size: number,
  after: string | undefined,
  attempt: HalvingAttempt,
): Promise<RefPage> {
  const repository = at(await api.query(REFS, { ...api.repository, size, after }, attempt), 'repository');
  const pageInfo = take(PageInfo, at(repository, 'refs', 'pageInfo'));
  const total = take(z.int(), at(repository, 'refs', 'totalCount'));
  const items = at(repository, 'refs', 'nodes');
  if (!Array.isArray(items)) throw unusableAnswer('GitHub did not list the branches');
  // Branches can be added or deleted while a long list is read. A cursor skips none, so the total is checked only for a
  // single page.
  if (pageInfo.hasNextPage) expectCount('branches of a page', items.length, size);
  else if (!after) expectCount('branches', items.length, total);
  return { repository, items, total, pageInfo };
}

async function listBranches(api: GitHubApi, wanted: (name: string) => boolean): Promise<BranchListing> {
  const size = { current: PAGE, smallest: SMALLEST_PAGE };
  const fetchPage = (after?: string): Promise<RefPage> =>
    fetchHalving(size, (count, attempt) => fetchRefs(api, count, after, attempt));
  const pages = await fetchByCursor('branches', await fetchPage(), fetchPage);
  const repository = pages.at(-1)?.repository;
  const id = take(z.string(), at(repository, 'id'));
  const main = take(z.object({ name: z.string(), target: Oid }), at(repository, 'defaultBranchRef'));
  const branches = pages
    .flatMap(({ items }) => items)
    .flatMap((node) => {
      const name = take(z.string(), at(node, 'name'));
      return wanted(name) ? [fetchBranch(api, id, name, node, name === main.name)] : [];
    });
  return { defaultBranch: main.name, defaultTip: main.target.oid, branches: await Promise.all(branches) };
}

async function fetchBranch(
  api: GitHubApi,
  id: string,
  name: string,
  node: unknown,
  isDefault: boolean,
): Promise<ListedBranch> {
  const morePulls: FetchPage = async (page, attempt) => {
    const ref = `ref(qualifiedName: ${JSON.stringify(`refs/heads/${name}`)}) { associatedPullRequests(${page}) ${OWN_PULLS} }`;
    return at(await api.select(repositoryField(api.repository, ref), attempt), 'ref', 'associatedPullRequests');
  };
  const readChanges = async (): Promise<BranchChange[]> => {
    const pulls = await fetchAllNodes('pull requests', OwnPull, at(node, 'associatedPullRequests'), morePulls);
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

async function compareAll(
  api: GitHubApi,
  wanted: readonly ComparisonWanted[],
  attempt: HalvingAttempt,
): Promise<unknown[]> {
  const fields = wanted.map(
    ({ tip, withCommits }, n) =>
      `c${n}: compare(headRef: "${tip}") { aheadBy behindBy headTarget { oid } ${withCommits ? COMMITS : ''} }`,
  );
  const data = await api.query(
    repositoryQuery('', `defaultBranchRef { ${fields.join(' ')} }`),
    api.repository,
    attempt,
  );
  return wanted.map((_each, n) => at(data, 'repository', 'defaultBranchRef', `c${n}`));
}

function comparisonOf(value: unknown, tip: Sha): BranchComparison {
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
