// Many merged pull requests in one query.
import type { Part } from '../../../core/evidence/part.ts';
import { observe } from '../../collecting.ts';
import { type HalvingAttempt, fetchInBatches } from '../../halving.ts';
import type { MergeHistory, Merge, MergedChange } from '../../history.ts';
import type { Site } from '../../site.ts';
import { at, type GitHubApi } from '../api.ts';
import { IN_BATCH, pullFields, pullsQuery } from '../queries.ts';
import { HEAD_TREE, LANDING_FIELDS, fetchBlobs } from './landing.ts';
import { openMerged } from './merged.ts';

/** GitHub ends a query after 10 s, so a batch starts small and grows only while answers come quickly. */
const [FIRST_BATCH, LARGEST_BATCH, QUICK_MS] = [10, 25, 3000];

const FIELDS = `${pullFields(IN_BATCH, HEAD_TREE)} body ${LANDING_FIELDS}`;

export function openBatches(api: GitHubApi, site: Site): Pick<MergeHistory, 'batchSize' | 'readMerges'> {
  const mergedChangeOf = openMerged(api, site);
  const size = { current: FIRST_BATCH, smallest: 1 };
  let [ceiling, isQuick] = [LARGEST_BATCH, false];

  async function fetchPulls(merges: readonly Merge[], attempt: HalvingAttempt): Promise<unknown[]> {
    const { text, variables, aliases } = pullsQuery(
      merges.map(({ number }) => number),
      FIELDS,
    );
    const startedAt = Date.now();
    const data = await api.query(text, { ...api.repository, ...variables }, attempt).catch((error: unknown) => {
      // After a failure, the batch grows back by one at a time.
      [ceiling, isQuick] = [Math.ceil(size.current / 2), false];
      throw error;
    });
    isQuick = Date.now() - startedAt < QUICK_MS;
    if (isQuick) size.current = Math.min(2 * size.current, ceiling++, LARGEST_BATCH);
    return aliases.map((alias) => at(data, 'repository', alias));
  }

  async function readMerges(merges: readonly Merge[]): Promise<Part<MergedChange>[]> {
    const results = await fetchInBatches(merges, size, fetchPulls);
    const pulls = await Promise.all(results.map((result) => observe(async () => result())));
    const read = pulls.flatMap((pull) => (pull.observed ? [pull.value] : []));
    const blobs = await observe(() => fetchBlobs(api, read));
    const ids = blobs.observed ? blobs.value : new Map();
    return Promise.all(
      pulls.map(async (pull, index) =>
        pull.observed ? observe(async () => mergedChangeOf(merges[index] as Merge, pull.value, ids)) : pull,
      ),
    );
  }

  // While answers come quickly, two queries of pull requests share one of their files' ids.
  return { batchSize: () => (isQuick ? 2 : 1) * size.current, readMerges };
}
