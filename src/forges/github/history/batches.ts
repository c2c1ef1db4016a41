// Many merged pull requests in one query.
import { mapPart, type Part } from '../../../core/evidence/part.ts';
import { observe } from '../../collecting.ts';
import type { MergeHistory, Merge, MergedChange } from '../../history.ts';
import type { Site } from '../../site.ts';
import { failuresIn } from '../answer.ts';
import { at, type GitHubApi } from '../api.ts';
import { pullFields, repositoryQuery } from '../queries.ts';
import { LANDING_FIELDS, readBlobs } from './landing.ts';
import { openMerged } from './merged.ts';

/** GitHub ends a query after 10 s, so a batch starts small and grows only while answers come quickly. */
const [FIRST_BATCH, LARGEST_BATCH, QUICK_MS] = [10, 25, 3000];
/** The rate limit counts what a query could return, so long lists are left to a second page. */
const FIRST_ITEMS = 25;

const FRAGMENT = `fragment merged on PullRequest { ${pullFields(FIRST_ITEMS)} body ${LANDING_FIELDS} }`;

export function openBatches(api: GitHubApi, site: Site): Pick<MergeHistory, 'batchSize' | 'readMerges'> {
  const mergedChangeOf = openMerged(api, site);
  let [size, ceiling, isQuick] = [FIRST_BATCH, LARGEST_BATCH, false];

  async function readPulls(merges: readonly Merge[]): Promise<unknown[]> {
    const query = repositoryQuery(
      merges.map((_merge, index) => `$n${index}: Int!`).join(', '),
      merges.map((_merge, index) => `p${index}: pullRequest(number: $n${index}) { ...merged }`).join(' '),
    );
    const numbers = Object.fromEntries(merges.map(({ number }, index) => [`n${index}`, number]));
    const data = await api.query(`${query} ${FRAGMENT}`, { ...api.repository, ...numbers });
    return merges.map((_merge, index) => at(data, 'repository', `p${index}`));
  }

  async function readSplitting(merges: readonly Merge[]): Promise<Part<unknown>[]> {
    const startedAt = Date.now();
    const pulls = await observe(() => readPulls(merges));
    const isTooMuch = pulls.observed ? ranOutOfResources(pulls.value) : !pulls.retryAt;
    isQuick = pulls.observed && !isTooMuch && Date.now() - startedAt < QUICK_MS;
    if (isTooMuch && merges.length > 1) {
      const half = Math.ceil(merges.length / 2);
      size = ceiling = half;
      return [...(await readSplitting(merges.slice(0, half))), ...(await readSplitting(merges.slice(half)))];
    }
    if (isQuick) size = Math.min(2 * size, ceiling++, LARGEST_BATCH);
    return merges.map((_merge, index) => mapPart(pulls, (all) => all[index]));
  }

  async function readMerges(merges: readonly Merge[]): Promise<Part<MergedChange>[]> {
    const pulls: Part<unknown>[] = [];
    while (pulls.length < merges.length)
      pulls.push(...(await readSplitting(merges.slice(pulls.length, pulls.length + size))));
    const read = pulls.flatMap((pull) => (pull.observed ? [pull.value] : []));
    const blobs = await observe(() => readBlobs(api, read));
    const ids = blobs.observed ? blobs.value : new Map();
    return Promise.all(
      pulls.map(async (pull, index) =>
        pull.observed ? observe(async () => mergedChangeOf(merges[index] as Merge, pull.value, ids)) : pull,
      ),
    );
  }

  // While answers come quickly, two queries of pull requests share one of their files' ids.
  return { batchSize: () => (isQuick ? 2 * size : size), readMerges };
}

function ranOutOfResources(value: unknown): boolean {
  return failuresIn(value).some(({ type }) => type === 'RESOURCE_LIMITS_EXCEEDED');
}
