// A merge group names no pull request. The queue's entries do, each with the commit that it builds on.
import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import type { GroupReading } from '../forge.ts';
import { unusableAnswer } from '../http/error.ts';
import type { OwnJob } from '../own-job.ts';
import { remembering } from '../remembering.ts';
import { at, type GitHubApi } from './api.ts';
import { commitChecks } from './check-queries.ts';
import { fetchCommitChecks } from './commit-checks.ts';
import { fetchAllNodes, fetchFirstPage, type FetchPage, pageOf } from './lists.ts';
import { Oid } from './pull.ts';
import { ALONE, repositoryQuery } from './queries.ts';
import { selectCommit } from './selecting.ts';
import { gateStatusOn } from './statuses.ts';

const MAX_COMPARED_FILES = 300;

const ENTRIES = pageOf(`baseCommit { oid } headCommit { oid parents(first: 2) { nodes { oid } } }
  pullRequest { number headRefOid baseRef { target { oid } } }`);

/** An entry has no commits until the queue builds it. */
const Entry = z.object({
  baseCommit: Oid.nullable(),
  headCommit: Oid.extend({ parents: z.object({ nodes: z.array(Oid) }) }).nullable(),
  pullRequest: z.object({ number: z.int(), headRefOid: Sha, baseRef: z.object({ target: Oid }) }),
});
type Entry = z.infer<typeof Entry>;

export async function readGroup(
  api: GitHubApi,
  commit: Sha,
  branch: string | undefined,
  ownJob: OwnJob | null,
): Promise<Omit<GroupReading, 'publishStatus'>> {
  const fetchPage: FetchPage = async (page, attempt) => {
    const query = repositoryQuery('$branch: String', `mergeQueue(branch: $branch) { entries(${page}) ${ENTRIES} }`);
    return at(await api.query(query, { ...api.repository, branch }, attempt), 'repository', 'mergeQueue', 'entries');
  };
  const firstPage = await fetchFirstPage(fetchPage);
  const queue = firstPage === null ? [] : await fetchAllNodes('queue entries', Entry, firstPage, fetchPage);
  const baseTip = queue[0]?.pullRequest.baseRef.target.oid ?? commit;
  const readCommit = remembering((sha: Sha) => selectCommit(api, sha, commitChecks(ALONE.suites)));
  return {
    entries: chainOf(queue, baseTip, commit),
    checks: (sha, required) => fetchCommitChecks(api, sha, { required, ownJob }, readCommit(sha)),
    paths: () => pathsBetween(api, baseTip, commit),
    publishedStatus: async () => gateStatusOn(await readCommit(commit)),
    publishedAs: async (context) => gateStatusOn(await readCommit(commit), context),
  };
}

/**
 * From the base's tip up to `commit`. Empty if a link is missing, as when the group holds a pull request that has left.
 */
function chainOf(queue: readonly Entry[], baseTip: Sha, commit: Sha): GroupReading['entries'] {
  const chain: GroupReading['entries'][number][] = [];
  for (let link = commit; link !== baseTip; ) {
    const entry = queue.find(({ headCommit }) => headCommit?.oid === link);
    if (!entry?.baseCommit || chain.length === queue.length) return [];
    const { number, headRefOid } = entry.pullRequest;
    // Only a merge commit records the head that it took in. A push takes any pull request out of the queue.
    chain.unshift({ number, head: entry.headCommit?.parents.nodes[1]?.oid ?? headRefOid, commit: link });
    link = entry.baseCommit.oid;
  }
  return chain;
}

const Compared = z.object({
  files: z.array(z.object({ filename: z.string(), previous_filename: z.string().optional() })),
});
const Tree = z.object({
  truncated: z.boolean(),
  tree: z.array(z.object({ path: z.string(), mode: z.string(), type: z.string(), sha: z.string() })),
});

async function pathsBetween({ http, repoPath }: GitHubApi, from: Sha, to: Sha): Promise<string[]> {
  const { files } = await http.get(`${repoPath}/compare/${from}...${to}?per_page=1&page=1`, Compared);
  if (files.length < MAX_COMPARED_FILES)
    return files.flatMap((file) => [file.filename, file.previous_filename ?? []].flat());
  const fetchLeaves = async (sha: Sha): Promise<Map<string, string>> => {
    const { truncated, tree } = await http.get(`${repoPath}/git/trees/${sha}?recursive=1`, Tree);
    if (truncated)
      throw unusableAnswer(`The group changes ${MAX_COMPARED_FILES} files or more, and GitHub cut its tree short`);
    return new Map(tree.filter(({ type }) => type !== 'tree').map((leaf) => [leaf.path, leaf.mode + leaf.sha]));
  };
  const [before, after] = await Promise.all([fetchLeaves(from), fetchLeaves(to)]);
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}
