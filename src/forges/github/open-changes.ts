// Every open pull request. Listing them first lets a repository that has none cost one point.
import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { inBatches } from '../branches.ts';
import { observe } from '../collecting.ts';
import type { Connection, OpenChange } from '../forge.ts';
import { ForgeError } from '../http/error.ts';
import { PAGE_INFO } from '../paging.ts';
import type { Site } from '../site.ts';
import { type ListedPull, type ListOptions, summaryOf } from '../summary.ts';
import { at, type GitHubApi, repositoryVariables, take } from './api.ts';
import { openPullBatches, PULLS_PER_QUERY } from './fetch-pulls.ts';
import { fetchAllNodes, fetchFirstPage, type FetchPage } from './lists.ts';
import { repositoryField } from './selecting.ts';

const HEADS_PER_SELECTION = 20;

const REPOSITORY = 'databaseId nameWithOwner isArchived defaultBranchRef { name target { oid } }';
const Repository = z.object({ databaseId: z.int(), nameWithOwner: z.string(), isArchived: z.boolean() });

// None of these is a list, so a hundred pull requests cost no more than one. Asking for `mergeable` makes GitHub
// start to look for conflicts, so that the batches need not ask twice.
const PULL = 'number updatedAt headRefOid isDraft isInMergeQueue mergeable baseRef { name target { oid } }';
const Listed = z.looseObject({ number: z.int() });
type Listed = z.infer<typeof Listed>;
const Dated = z.object({ updatedAt: Instant, headRefOid: Sha });

/** One list, so a point covers a hundred heads. */
const HEAD = `status { contexts { context state description createdAt } }
  checkSuites(last: 100) { totalCount nodes { updatedAt status conclusion } }`;
const Context = z.object({
  context: z.string(),
  state: z.string(),
  description: z.string().nullable(),
  createdAt: Instant,
});
const Suite = z.object({ updatedAt: Instant, status: z.string(), conclusion: z.string().nullable() });
const Head = z.object({
  status: z.object({ contexts: z.array(Context) }).nullable(),
  checkSuites: z.object({ totalCount: z.int(), nodes: z.array(Suite) }),
});

export async function* openChanges(
  api: GitHubApi,
  connection: Connection,
  pulls: readonly ListedPull[],
): AsyncGenerator<OpenChange[]> {
  const fetchBatch = openPullBatches(api, connection);
  for (const batch of inBatches(pulls, PULLS_PER_QUERY)) yield await fetchBatch(batch.map(({ number }) => number));
}

/** With `repoId`, it throws unless the site's name is that repository's, and it is not archived. */
export async function listOpen(
  api: GitHubApi,
  site: Site,
  { withSummaries, repoId }: ListOptions & { readonly repoId?: string },
): Promise<ListedPull[]> {
  const { repository, pulls } = await fetchList(api, site);
  if (repoId) expectSameRepository(take(Repository, repository), site, repoId);
  if (!withSummaries) return pulls.map(listedPullOf);
  const defaultBranch = at(repository, 'defaultBranchRef');
  const batches = inBatches(pulls, HEADS_PER_SELECTION).map(async (batch) => {
    const heads = await observe(() => fetchHeads(api, site, batch));
    return batch.map((pull, index) => {
      const head = heads.observed ? Head.safeParse(heads.value[index]).data : undefined;
      if (!head) return listedPullOf(pull);
      const statuses = (head.status?.contexts ?? []).map(({ context, state, ...rest }) => ({
        name: context,
        state: state.toLowerCase(),
        ...rest,
      }));
      const others = [pull, head.checkSuites, defaultBranch];
      const summary = summaryOf(site.baseUrl, { updatedAt: take(Dated, pull).updatedAt, statuses, others });
      return { ...listedPullOf(pull), summary };
    });
  });
  return (await Promise.all(batches)).flat();
}

function listedPullOf({ number, isInMergeQueue }: Listed): ListedPull {
  return { number, queued: isInMergeQueue !== false };
}

function expectSameRepository(found: z.infer<typeof Repository>, { repo }: Site, repoId: string): void {
  if (String(found.databaseId) === repoId && found.nameWithOwner === repo && !found.isArchived) return;
  throw new ForgeError(`${repo} was renamed, replaced or archived.`, 'Look it up by its id.');
}

/** Oldest first. No total is asked for: pull requests come and go while a long list is read, and a cursor loses none. */
async function fetchList(api: GitHubApi, { repo }: Site): Promise<{ repository: unknown; pulls: Listed[] }> {
  const fetchRepository: FetchPage = (page, attempt) => {
    const list = `pullRequests(${page}, states: OPEN, orderBy: { field: CREATED_AT, direction: ASC }) { ${PAGE_INFO} nodes { ${PULL} } }`;
    return api.select(repositoryField(repositoryVariables(repo), `${REPOSITORY} ${list}`), attempt);
  };
  const fetchPage: FetchPage = async (page, attempt) => at(await fetchRepository(page, attempt), 'pullRequests');
  const repository = await fetchFirstPage(fetchRepository);
  return {
    repository,
    pulls: await fetchAllNodes('open pull requests', Listed, at(repository, 'pullRequests'), fetchPage),
  };
}

/** The statuses and check suites of each head, unchecked. */
async function fetchHeads(api: GitHubApi, { repo }: Site, pulls: readonly Listed[]): Promise<unknown[]> {
  const fields = pulls.map(
    (pull, index) => `head${index}: object(oid: "${take(Dated, pull).headRefOid}") { ... on Commit { ${HEAD} } }`,
  );
  const repository = await api.select(repositoryField(repositoryVariables(repo), fields.join(' ')));
  return pulls.map((_pull, index) => at(repository, `head${index}`));
}
