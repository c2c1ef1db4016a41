// One merged pull request, read by the same collectors as an open one.
import * as z from 'zod';
import type { Check } from '../../../core/evidence/evidence.ts';
import { Instant, isAfter } from '../../../core/time.ts';
import { once } from '../../collecting.ts';
import type { Collectors } from '../../forge.ts';
import { type Merge, type MergedChange, withUndatedAccess } from '../../history.ts';
import { ForgeError } from '../../http/error.ts';
import type { Site } from '../../site.ts';
import { at, type GitHubApi } from '../api.ts';
import { fetchCommits } from '../commits.ts';
import { openMergeability } from '../mergeability.ts';
import { openPull, type Pull } from '../pull.ts';
import { readingOf } from '../reading.ts';
import { fetchRequiredChecks } from '../required-checks.ts';
import { fetchStatusHistory } from '../statuses.ts';
import { type Blobs, hasLandedIntact } from './landing.ts';
import { openRetention } from './retention.ts';

export function openMerged(api: GitHubApi, site: Site): (merge: Merge, data: unknown, blobs: Blobs) => MergedChange {
  const mayHaveExpired = openRetention(api);

  return ({ mergedAt }, data, blobs) => {
    const pull = openPull(api, site, data);
    const commits = once(() => fetchCommits(pull));
    async function expectUnexpired(checks: readonly Check[]): Promise<readonly Check[]> {
      if (!hasNoneLeft(checks, mergedAt) || !(await mayHaveExpired(pull.change.openedAt))) return checks;
      const message = "none is left, and GitHub deletes checks after the repository's retention period";
      throw new ForgeError(message, 'Audit merges sooner, or keep Actions logs for longer.', { kind: 'expired' });
    }
    const asOfMerge = ({ checks, reviews, ...today }: Collectors): Collectors => ({
      ...today,
      checks: checks && (async () => expectUnexpired(await checks())),
      reviews: reviews && (async () => withUndatedAccess(await reviews())),
      requiredChecks: async () =>
        pull.field('baseRef') === null
          ? []
          : api.reuse(`required checks of ${pull.change.base}`, () => fetchRequiredChecks(pull)),
    });
    return {
      description: z.string().catch('').parse(pull.field('body')),
      commits,
      async open(_landing, policyFile) {
        await restoreStatuses(pull, mergedAt);
        const reading = readingOf(pull, { policyFile, ownJob: null, mergeability: openMergeability(api, [data]) });
        return {
          ...reading,
          asOf: mergedAt,
          collectors: (needs) => asOfMerge(reading.collectors(needs)),
          hasLandedIntact: (landing) => hasLandedIntact(pull, blobs, landing),
        };
      },
    };
  };
}

function hasNoneLeft(checks: readonly Check[], mergedAt: Instant): boolean {
  return checks.every(({ startedAt, own }) => own || (startedAt && isAfter(startedAt, mergedAt)));
}

const Latest = z.object({ contexts: z.array(z.object({ createdAt: Instant })) });

/** GraphQL shows only each context's last status. Where one came at or after the merge, REST has those before it. */
async function restoreStatuses(pull: Pull, mergedAt: Instant): Promise<void> {
  const status = at(await pull.headCommit(), 'status');
  if (!Latest.safeParse(status).data?.contexts.some(({ createdAt }) => !isAfter(mergedAt, createdAt))) return;
  const latest = (await fetchStatusHistory(pull.api, pull.change.head))
    .filter(({ createdAt }) => !isAfter(createdAt, mergedAt))
    // A status from the same second as the merge may have come just after it, so the one before it is kept too.
    .map((each) => [`${isAfter(mergedAt, each.createdAt)} ${each.context.toLowerCase()}`, each] as const);
  const contexts = [...new Map(latest).values()].map(({ creator: { login, id, bot }, ...rest }) => ({
    ...rest,
    creator: { __typename: bot ? 'Bot' : 'User', login, databaseId: id },
  }));
  Object.assign(status as object, { contexts });
}
