// One merged pull request, read by the same collectors as an open one.
import * as z from 'zod';
import type { Check } from '../../../core/evidence/evidence.ts';
import { Instant, isAfter } from '../../../core/time.ts';
import { DELETED_ACCOUNT, once } from '../../collecting.ts';
import type { Collectors } from '../../forge.ts';
import { type Merge, type MergedChange, withUndatedAccess } from '../../history.ts';
import { ForgeError } from '../../http/error.ts';
import { remembering } from '../../remembering.ts';
import type { Site } from '../../site.ts';
import { at, type GitHubApi } from '../api.ts';
import { commitsOf } from '../files.ts';
import { openPull, type Pull } from '../pull.ts';
import { readingOf } from '../reading.ts';
import { requiredChecksOf } from '../required-checks.ts';
import { statusHistory } from '../statuses.ts';
import { type Blobs, hasLandedIntact } from './landing.ts';

const RETENTION_MS = 90 * 86_400_000;

export function openMerged(api: GitHubApi, site: Site): (merge: Merge, data: unknown, blobs: Blobs) => MergedChange {
  const requirements = remembering(requiredChecksOf, ({ change }) => change.base);
  const ask: GitHubApi['query'] = (query, variables) => api.query(query, variables);
  const teams = remembering(ask);
  const sharing: GitHubApi = {
    ...api,
    query: (query, variables) => (query.includes('team(slug') ? teams : ask)(query, variables),
  };

  return ({ mergedAt }, data, blobs) => {
    const pull = openPull(sharing, site, data);
    const commits = once(() => commitsOf(pull));
    const asOfMerge = ({ checks, reviews, ...today }: Collectors): Collectors => ({
      ...today,
      commits,
      checks: checks && (async () => expectUnexpired(await checks(), pull, mergedAt)),
      reviews: reviews && (async () => withUndatedAccess(await reviews())),
      requiredChecks: async () => (pull.field('baseRef') === null ? [] : requirements(pull)),
    });
    return {
      description: z.string().catch('').parse(pull.field('body')),
      commits,
      async open(_landing, policyFile) {
        await restoreStatuses(pull, mergedAt);
        const reading = readingOf(pull, policyFile, null);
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

function expectUnexpired(checks: readonly Check[], { change }: Pull, mergedAt: Instant): readonly Check[] {
  const isOld = Date.now() - Date.parse(change.openedAt) > RETENTION_MS;
  const someIsLeft = checks.some(({ startedAt, own }) => !own && !(startedAt && isAfter(startedAt, mergedAt)));
  if (isOld && !someIsLeft)
    throw new ForgeError('none is left, and GitHub deletes checks after 90 days', 'Audit merges sooner.', {
      kind: 'expired',
    });
  return checks;
}

const Latest = z.object({ contexts: z.array(z.object({ createdAt: Instant })) });

/** GraphQL shows only each context's last status. Where one came at or after the merge, REST has those before it. */
async function restoreStatuses(pull: Pull, mergedAt: Instant): Promise<void> {
  const status = at(pull.field('lastCommit', 'nodes', 0, 'commit'), 'status');
  if (!Latest.safeParse(status).data?.contexts.some(({ createdAt }) => !isAfter(mergedAt, createdAt))) return;
  const standing = (await statusHistory(pull.api, pull.change.head))
    .filter(({ created_at }) => !isAfter(created_at, mergedAt))
    .toSorted((a, b) => a.id - b.id)
    // One of the merge's own second may have come just after it, so the one before it stays too.
    .map((each) => [`${isAfter(mergedAt, each.created_at)} ${each.context.toLowerCase()}`, each] as const);
  const contexts = [...new Map(standing).values()].map(({ context, state, description, created_at, creator }) => ({
    context,
    state: state.toUpperCase(),
    description,
    createdAt: created_at,
    creator: {
      __typename: creator?.type ?? 'User',
      login: creator?.login.replace(/\[bot\]$/, '') ?? DELETED_ACCOUNT.login,
      databaseId: creator?.id,
    },
  }));
  Object.assign(status as object, { contexts });
}
