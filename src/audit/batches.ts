import type { Merge } from '../forges/history.ts';
import { type Examined, type Examiner, examine } from './examine.ts';
import { expectUnlimited, type RateLimitWait, waitingOutRateLimits } from './rate-limit-wait.ts';

/** The merges, in their order, as many at a time as the forge takes. A batch that met a rate limit is read again. */
export async function* examineAll(
  examiner: Examiner,
  merges: readonly Merge[],
  rateLimitWait: RateLimitWait,
): AsyncGenerator<(Examined & { readonly number: number })[]> {
  const { history } = examiner.archive;
  for (let start = 0; start < merges.length; ) {
    const batch = merges.slice(start, start + history.batchSize());
    start += batch.length;
    yield await waitingOutRateLimits(async () => {
      const changes = await history.readMerges(batch);
      const examined = await Promise.all(
        changes.map(async (change, index) => {
          const listed = batch[index] as Merge;
          const merge = { ...listed, mergedBy: (change.observed && change.value.mergedBy) || listed.mergedBy };
          return { number: merge.number, ...(await examine(examiner, merge, change)) };
        }),
      );
      expectUnlimited(examined.flatMap(({ failures }) => failures));
      return examined;
    }, rateLimitWait);
  }
}
