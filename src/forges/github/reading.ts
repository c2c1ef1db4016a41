import * as z from 'zod';
import type { History } from '../../core/evidence/evidence.ts';
import type { Part } from '../../core/evidence/part.ts';
import { Sha } from '../../core/evidence/sha.ts';
import type { Needs } from '../../core/policy/needs.ts';
import type { PolicyLookup } from '../../core/policy/source.ts';
import { latest } from '../../core/time.ts';
import { withBaseMerges } from '../base-merges.ts';
import { firstFile, once, staleApprovals, fetchTeams, valueOf } from '../collecting.ts';
import type { Collectors, Reading } from '../forge.ts';
import type { OwnJob } from '../own-job.ts';
import { withUpdates } from '../updates.ts';
import { take } from './api.ts';
import { withPushers } from '../pushes.ts';
import { fetchCommitChecks } from './commit-checks.ts';
import { fetchCommits, isCleanBaseMerge } from './commits.ts';
import { fetchMergeBase } from './contents.ts';
import { CAPABILITIES } from './facts.ts';
import { fetchFileKinds, fetchFiles, withEmptyDiffs } from './files.ts';
import { openHeadChecks } from './head-checks.ts';
import type { Mergeability } from './mergeability.ts';
import { fetchComments, fetchReviews } from './posts.ts';
import type { Pull } from './pull.ts';
import { readFile, fetchTeamMembers } from './repository.ts';
import { fetchRequiredChecks } from './required-checks.ts';
import { gateStatusOn } from './statuses.ts';
import { fetchThreads } from './threads.ts';
import { fetchHistory, labelEventsOf, fetchPushTime, fetchTimeline, fetchPushes } from './timeline.ts';
import { baseTipOf, fetchBehind, fetchProspect, stepBackOf } from './updates.ts';
import { fetchSameHeadPulls } from './same-head.ts';

const Label = z.object({ name: z.string() });

/** What came in the same answer as a pull request. */
interface Context {
  readonly policyFile: Part<PolicyLookup>;
  readonly ownJob: OwnJob | null;
  readonly mergeability: Mergeability;
  /** Its HOME_FIELDS, which only publishing needs. */
  readonly repository?: unknown;
}

/** A pull request whose `pullFields` are at hand. */
export function readingOf(pull: Pull, { policyFile, ownJob, mergeability, repository }: Context): Reading {
  return {
    change: pull.change,
    policyFile,
    collectors: (needs) => ({
      ...collectorsOf(pull, policyFile, needs, ownJob),
      mergeability: () => mergeability(pull),
    }),
    mergeBase: () => fetchMergeBase(pull),
    prospect: () => fetchProspect(pull, () => fetchRequiredChecks(pull)),
    publishedStatus: async () => gateStatusOn(await pull.headCommit()),
    publishedAs: async (context) => gateStatusOn(await pull.headCommit(), context),
    sameHeadPulls: () => fetchSameHeadPulls(pull, repository),
  };
}

function collectorsOf(pull: Pull, policyFile: Part<PolicyLookup>, needs: Needs, ownJob: OwnJob | null): Collectors {
  const { api, change } = pull;
  const files = once(() => fetchFiles(pull));
  const timeline = once(() => fetchTimeline(pull));
  const requiredChecks = once(() => fetchRequiredChecks(pull));
  const reviews = once(() => fetchReviews(pull, timeline, needs));
  const comments = once(() => fetchComments(pull, needs));
  const labels = once(async () => (await pull.nodes('labels', Label)).map(({ name }) => name));
  const codeowners = once(() =>
    firstFile(CAPABILITIES.codeowners.paths, async (path) =>
      readFile(api, change.repo, path, valueOf(policyFile).commit),
    ),
  );

  const { checks, firstSighting } = openHeadChecks(pull, { needs, ownJob, requiredChecks, reviews, comments });

  const history = once(async (): Promise<History> => {
    const { headArrivedAt, baseChangedAt } = await fetchHistory(pull, await timeline(), firstSighting);
    // A label names no commit, so a waiver rests on the time of the push alone.
    const mayBeWaived =
      needs.waiverLabels.length > 0 && (await labels()).some((label) => needs.waiverLabels.includes(label));
    return {
      headArrivedAt: mayBeWaived ? latest([headArrivedAt, await fetchPushTime(pull)]) : headArrivedAt,
      baseChangedAt,
    };
  });

  return {
    files: async () => (needs.countsLines ? withEmptyDiffs(pull, await files()) : files()),
    requiredChecks,
    reviews,
    comments,
    labels,
    history: async () =>
      withUpdates(
        await history(),
        change,
        needs,
        stepBackOf(pull, () => fetchCommits(pull), timeline),
      ),
    codeowners,
    branchTip: async () => take(Sha.nullable(), pull.field('headRef', 'target', 'oid')),
    specialFiles: async () => fetchFileKinds(pull, await files()),
    async commits() {
      const commits = await withPushers(await fetchCommits(pull), change, needs, () => fetchPushes(pull));
      return withBaseMerges(commits, reviews, needs, (merge) => isCleanBaseMerge(pull, merge));
    },
    checks,
    behind: () => fetchBehind(pull),
    baseChecks: () => fetchCommitChecks(api, baseTipOf(pull), { required: [], ownJob }),
    threads: () => fetchThreads(pull),
    labelEvents: async () => labelEventsOf(await timeline()),
    teams: () => fetchTeams(needs, codeowners, (team) => fetchTeamMembers(api, team)),
    protection: () =>
      api.reuse(`protection of ${change.base}`, async () =>
        (await import('./protection.ts')).fetchProtection(api, change.base),
      ),
    patches: async () =>
      (await import('./patches.ts')).fetchPatches(
        pull,
        staleApprovals(await reviews(), change, await history()),
        await timeline(),
      ),
  };
}
