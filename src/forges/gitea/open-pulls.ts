// The open pull requests for a sweep. A summary takes one request more for each, as a status updates no pull request.
import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { readConcurrently } from '../branches.ts';
import { observe, once } from '../collecting.ts';
import { expectShape } from '../http/client.ts';
import type { Site } from '../site.ts';
import { type ListedPull, type ListOptions, type PullSummary, summaryOf } from '../summary.ts';
import { type GiteaApi, listOf } from './api.ts';
import { readStatuses } from './checks.ts';
import { readPaged } from './paging.ts';
import { defaultTip } from './repository.ts';

const Side = z.object({ label: z.string(), sha: z.string() });
const Row = z.object({
  number: z.int(),
  updated_at: Instant,
  draft: z.boolean(),
  mergeable: z.boolean(),
  labels: listOf(z.object({ name: z.string() })),
  head: Side,
  base: Side,
});

export async function listOpen(api: GiteaApi, site: Site, { withSummaries }: ListOptions): Promise<ListedPull[]> {
  const rows = await readPaged(api, 'pull requests', `${api.repoPath}/pulls?state=open&sort=oldest`, Row);
  const tip = once(() => defaultTip(api, site.repo));
  async function fetchSummary(row: z.infer<typeof Row>): Promise<PullSummary | undefined> {
    const [statuses, policyCommit] = await Promise.all([readStatuses(api, expectShape(Sha, row.head.sha)), tip()]);
    return summaryOf(site.baseUrl, {
      updatedAt: row.updated_at,
      statuses: statuses.map(({ id, context, status, description }) => ({
        id,
        name: context,
        state: status,
        description,
      })),
      others: [row, policyCommit],
    });
  }
  return readConcurrently(rows, async (row) => {
    const summary = withSummaries ? await observe(() => fetchSummary(row)) : null;
    return { number: row.number, queued: false, summary: summary?.observed ? summary.value : undefined };
  });
}
