// Every open pull request, many to a query.
import * as z from 'zod';
import { observe } from '../collecting.ts';
import { remembering } from '../remembering.ts';
import type { Connection, OpenChange, Reader } from '../forge.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { ownJobOf } from '../own-job.ts';
import { failuresIn, isRefusal } from './answer.ts';
import { at, type GitHubApi, openApi, take } from './api.ts';
import { openMergeability } from './mergeability.ts';
import { POLICY_FIELDS, policyFileOf } from './policy-file.ts';
import { openPull } from './pull.ts';
import { PULL_FIELDS, repositoryQuery } from './queries.ts';
import { readingOf } from './reading.ts';

/** GitHub ends a query after ten seconds, long before it runs out of points. */
const BATCH = 10;

const PageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });

const batchQuery = (fields: string): string =>
  repositoryQuery(
    '$size: Int!, $after: String',
    `${POLICY_FIELDS} pullRequests(first: $size, after: $after, states: OPEN, orderBy: { field: CREATED_AT, direction: ASC }) {
      pageInfo { hasNextPage endCursor } nodes { isInMergeQueue ${fields} } }`,
  );

export async function* openChanges(connection: Connection, reader: Reader): AsyncGenerator<OpenChange[]> {
  const { site, env } = connection;
  const api = openApi(connection);
  const shared = sharingReads(openApi(connection));
  const ask = async (fields: string, size: number, after: string | null): Promise<unknown> =>
    at(await api.query(batchQuery(fields), { ...api.repository, size, after }), 'repository');

  for (let size = BATCH, after: string | null = null; ; ) {
    const whole: unknown = await ask(PULL_FIELDS, size, after).then(inFull).catch(ifTooHeavy);
    if (!whole && size > 1) {
      size = Math.floor(size / 2);
      continue;
    }
    // A change that is too heavy even alone must not hide those behind it.
    const repository: unknown = whole ?? (await ask('number', 1, after));
    const page = take(PageInfo, at(repository, 'pullRequests', 'pageInfo'));
    const nodes = at(repository, 'pullRequests', 'nodes');
    if (!Array.isArray(nodes) || (page.hasNextPage && (page.endCursor ?? after) === after))
      throw unusableAnswer('GitHub did not list the open pull requests');
    const policyFile = await observe(async () => policyFileOf(repository));
    const mergeability = openMergeability(api, nodes);
    yield nodes.map((node: unknown): OpenChange => {
      const number = take(z.int(), at(node, 'number'));
      const read: OpenChange['read'] = async () =>
        whole
          ? readingOf(openPull(shared, site, node), policyFile, ownJobOf(site, env), mergeability)
          : reader.readChange(number);
      return { number, queued: at(node, 'isInMergeQueue') !== false, read };
    });
    if (!page.hasNextPage) return;
    after = page.endCursor;
  }
}

/** What the token may not see is no reason for a smaller batch. Any other error inside the answer is. */
function inFull(repository: unknown): unknown {
  const pulls = at(repository, 'pullRequests');
  return pulls && failuresIn(pulls).every(({ type }) => isRefusal(type)) ? repository : null;
}

function ifTooHeavy(error: unknown): null {
  if (error instanceof ForgeError && error.transient) return null;
  throw error;
}

/** The changes of one sweep share their base's protection, CODEOWNERS and teams, so each is read once. */
function sharingReads(api: GitHubApi): GitHubApi {
  const { http } = api;
  http.get = remembering(http.get.bind(http), (path) => path) as typeof http.get;
  return { ...api, query: remembering((...call: Parameters<GitHubApi['query']>) => api.query(...call)) };
}
