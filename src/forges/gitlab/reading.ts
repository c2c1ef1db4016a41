import type { Part } from '../../core/evidence/part.ts';
import { Sha } from '../../core/evidence/sha.ts';
import type { Needs } from '../../core/policy/needs.ts';
import type { PolicyLookup } from '../../core/policy/source.ts';
import { withBaseMerges } from '../base-merges.ts';
import { firstFile, once, staleApprovals, valueOf } from '../collecting.ts';
import type { Collectors, Reading } from '../forge.ts';
import { expectShape } from '../http/client.ts';
import { withPushers } from '../pushes.ts';
import type { Environment } from '../site.ts';
import { withUpdates } from '../updates.ts';
import { fetchCommitChecks } from './commit-checks.ts';
import { fetchCommits } from './commits.ts';
import { fileKindsOf, filesOf, fetchPatches, readStoredDiff } from './diffs.ts';
import { CAPABILITIES } from './facts.ts';
import { readTeams } from './members.ts';
import { fetchMergeability } from './mergeability.ts';
import { commentsOf, fetchHistory, readLabelEvents, readLabels, readNotes, threadsOf } from './notes.ts';
import { readTested } from './pipelines.ts';
import { isCleanBaseMerge, withProvenCounts } from './proofs.ts';
import { fetchProtection } from './protection.ts';
import { publishedStatusOf, fetchSameHeadPulls } from './publishing.ts';
import { fetchPushes } from './pushes.ts';
import { readBranchTip, readFile } from './repository.ts';
import { fetchBranchTip, type MergeRequest } from './request.ts';
import { fetchReviews } from './reviews.ts';
import { checksOfResponses, gateCheckIn, readStatusChecks, requiredChecksOf } from './status-checks.ts';
import { endSupersededStatuses } from './superseded.ts';
import { fetchBehind, fetchProspect, stepBackOf } from './updates.ts';

/** The second round of reads: what depends on the head, and only what the policy needs. */
export function readingOf(request: MergeRequest, policyFile: Part<PolicyLookup>, env: Environment): Reading {
  const { api, change, details, versions } = request;
  const stored = once(async () => readStoredDiff(request, (await versions())[0]));
  const files = once(async () => filesOf(await stored(), await details()));
  const notes = once(async () => readNotes(await details()));
  const history = once(async () => fetchHistory(request, await notes()));
  const reviews = once(async () => fetchReviews(request, await notes()));
  const ownCommits = once(async () => fetchCommits(...(await Promise.all([details(), stored()]))));
  const baseTip = once(() => readBranchTip(api, api.repo, change.base));
  const labels = once(async () => readLabels(await details()));
  const tested = once(() => readTested(request, env));
  const statusChecks = once(() => readStatusChecks(request));
  const codeowners = once(() =>
    firstFile(
      CAPABILITIES.codeowners.paths,
      async (path) => (await readFile(api, api.repo, path, valueOf(policyFile).commit))?.text ?? null,
    ),
  );

  const collectors = (needs: Needs): Collectors => ({
    files: needs.countsLines ? async () => withProvenCounts(api, await stored(), await files()) : files,
    history: async () =>
      withUpdates(await history(), change, needs, stepBackOf(request, { commits: ownCommits, notes, stored, files })),
    reviews,
    codeowners,
    mergeability: () => fetchMergeability(request),
    branchTip: () => fetchBranchTip(request),
    specialFiles: async () => fileKindsOf(await stored(), await files()),
    async commits() {
      const commits = await withPushers(await ownCommits(), change, needs, () => fetchPushes(request));
      return withBaseMerges(commits, reviews, needs, async ({ sha }) => isCleanBaseMerge(api, await stored(), sha));
    },
    async checks() {
      const [{ checks }, responses] = await Promise.all([tested(), statusChecks()]);
      return [...checks, ...checksOfResponses(responses)];
    },
    behind: async () => fetchBehind(request, await baseTip()),
    // An external status check belongs to no pipeline: it answers for the merge request.
    baseChecks: async () =>
      (await fetchCommitChecks(api, env, await baseTip(), change)).filter(({ suite }) => suite !== null),
    requiredChecks: async () => requiredChecksOf(await statusChecks()),
    comments: async () => commentsOf(await notes(), needs),
    threads: async () => threadsOf(await notes(), await details()),
    labels: async () => (await labels()).map(({ title }) => title),
    labelEvents: async () => readLabelEvents(request, await labels()),
    protection: async () => fetchProtection(api, change.base, gateCheckIn(await statusChecks())?.required ?? false),
    teams: () => readTeams(api, needs, codeowners),
    patches: async () =>
      fetchPatches(request, staleApprovals(await reviews(), change, await history()), await stored(), await files()),
  });

  return {
    change,
    policyFile,
    collectors,
    mergeBase: async () => expectShape(Sha, (await versions())[0].base_commit_sha),
    prospect: () => fetchProspect(request, policyFile.observed ? policyFile.value.commit : null),
    publishedStatus: async () => publishedStatusOf(...(await Promise.all([tested(), statusChecks()]))),
    endPendingStatuses: () => endSupersededStatuses(request),
    sameHeadPulls: async () => fetchSameHeadPulls(request, await tested()),
  };
}
