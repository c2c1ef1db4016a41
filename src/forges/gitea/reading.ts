import type { Commit, Review } from '../../core/evidence/evidence.ts';
import type { Part } from '../../core/evidence/part.ts';
import { Sha } from '../../core/evidence/sha.ts';
import type { Needs } from '../../core/policy/needs.ts';
import type { PolicyLookup } from '../../core/policy/source.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import type { Instant } from '../../core/time.ts';
import { withBaseMerges } from '../base-merges.ts';
import { early, firstFile, once, staleApprovals, fetchTeams, valueOf } from '../collecting.ts';
import type { Collectors, Connection, Prospect, Reading } from '../forge.ts';
import { expectShape } from '../http/client.ts';
import { ownJobOf } from '../own-job.ts';
import { withPushers } from '../pushes.ts';
import { backThroughMerges, withUpdates } from '../updates.ts';
import type { GiteaApi } from './api.ts';
import { fetchChecks, readStatuses } from './checks.ts';
import { CAPABILITIES } from './facts.ts';
import { readMergeability } from './mergeability.ts';
import {
  changeOf,
  commitsBeyond,
  commitsOf,
  expectListedFromBase,
  filesOf,
  type OpenPull,
  type Pull,
  readCommitRows,
  readFileRows,
  readOpenPulls,
  withCoAuthors,
} from './pull.ts';
import { fetchProtection, readBranch, readFile, requiredChecksOf, teamMembers } from './repository.ts';
import { readAssignees, readPermissions, readReviewRows, reviewsOf } from './reviews.ts';
import { readThreads } from './threads.ts';
import { commentsOf, fetchHistory, labelEventsOf, pushesOf, readTimeline } from './timeline.ts';
import { fetchFileKinds, openTrees, fetchPatches, withProvenCounts } from './trees.ts';
import { prospectOf } from './updates.ts';

/**
 * Gitea has no query language, so what every verdict needs is asked for concurrently, in two rounds: first what the
 * number alone names, then what needs the head, the base or the reviewers.
 */
export async function readPull(
  api: GiteaApi,
  { site, env }: Connection,
  number: number,
  pendingPull: Promise<Pull>,
  pendingPolicy: Promise<Part<PolicyLookup>>,
  openPulls: () => Promise<OpenPull[]> = () => readOpenPulls(api),
): Promise<Reading> {
  const fileRows = early(() => readFileRows(api, number));
  const commitRows = early(() => readCommitRows(api, number));
  const timeline = early(() => readTimeline(api, number, async () => (await pendingPull).updated_at));
  const assignees = early(() => readAssignees(api));
  const reviewRows = early(() => readReviewRows(api, number, timeline));
  const permissions = early(async () => readPermissions(api, await reviewRows()));

  const pull = await pendingPull;
  const change = changeOf(site, pull);
  const statuses = early(() => readStatuses(api, change.head));
  const branch = early(() => readBranch(api, change.base));
  const listedFromBase = early(async () => expectListedFromBase(api, pull, await commitRows()));
  const trees = openTrees(api, site.repo);
  const policyFile = await pendingPolicy;

  async function commits(): Promise<Commit[]> {
    const rows = await listedFromBase().then(commitRows);
    return withCoAuthors(
      commitsOf(rows),
      pull,
      (await reviewRows()).flatMap(({ user }) => user ?? []),
    );
  }

  /** A parent that is not among the pull request's commits is the base's. */
  async function isCleanBaseMerge({ sha }: Commit): Promise<boolean> {
    const rows = await commitRows();
    const [first, second, ...others] = rows.find((row) => row.sha === sha)?.parents ?? [];
    if (!first || !second || others.length > 0 || rows.some((row) => row.sha === second.sha)) return false;
    return (await import('./three-way.ts')).isPlainMerge(api, trees, sha, [first.sha, second.sha]);
  }

  /** When the head got a status or a review. Gitea never points an old review at a new commit. */
  async function sightings(): Promise<Instant[]> {
    const reviews = new Set((await reviewRows()).flatMap(({ id, commit_id }) => (commit_id === change.head ? id : [])));
    const events = (await timeline()).filter(({ type, review_id }) => type === 'review' && reviews.has(review_id));
    return [...(await statuses()), ...events].map(({ created_at }) => created_at);
  }

  const baseTip = (): Sha => expectShape(Sha, pull.base.sha);
  const stepBack = backThroughMerges(change, {
    commits,
    pushes: async () => pushesOf(await timeline()),
    isClean: isCleanBaseMerge,
    firstParent: async ({ sha }) => (await commitRows()).find((row) => row.sha === sha)?.parents[0]?.sha,
    arrivalOf: async (head) =>
      (await fetchHistory({ ...change, head }, await timeline(), async () => [], false)).headArrivedAt,
  });

  async function fetchReviews(needs: Needs): Promise<Review[]> {
    const access = { permissions: await permissions(), assignees: await assignees() };
    return reviewsOf(await reviewRows(), await timeline(), access, needs);
  }

  async function prospect(needs: Needs): Promise<Prospect> {
    const parents = (await commitRows()).flatMap((row) => row.parents.map(({ sha }) => sha));
    return prospectOf(pull, parents, (await branch()).required_approvals, await fetchReviews(needs));
  }

  function collectors(needs: Needs): Collectors {
    const files = once(() => listedFromBase().then(async () => filesOf(await fileRows(), pull)));
    const checks = once(async () => fetchChecks(api, change, await statuses(), ownJobOf(site, env)));
    const mayBeWaived = pull.labels.some(({ name }) => needs.waiverLabels.includes(name));
    const history = once(async () => fetchHistory(change, await timeline(), sightings, mayBeWaived));
    const reviews = once(() => fetchReviews(needs));
    const codeowners = once(() =>
      firstFile(CAPABILITIES.codeowners.paths, async (path) =>
        readFile(api, site.repo, path, valueOf(policyFile).commit),
      ),
    );
    return {
      files: async () => (needs.countsLines ? withProvenCounts(trees, pull, await files()) : files()),
      checks,
      history: async () => withUpdates(await history(), change, needs, stepBack),
      reviews,
      codeowners,
      mergeability: () => readMergeability(api, trees, pull),
      // Gitea reports the branch's live tip as the head. It is the lists that lag, and each is checked against it.
      branchTip: async () => change.head,
      async commits() {
        const pushed = await withPushers(await commits(), change, needs, async () => pushesOf(await timeline()));
        return withBaseMerges(pushed, reviews, needs, isCleanBaseMerge);
      },
      behind: async () => (await commitsBeyond(api, change.head, baseTip())).length,
      baseChecks: async () =>
        fetchChecks(api, { ...change, fork: false }, await readStatuses(api, baseTip()), ownJobOf(site, env)),
      requiredChecks: async () => requiredChecksOf(await branch()),
      comments: async () => commentsOf(await timeline(), needs),
      threads: async () => readThreads(api, number, await reviewRows(), await timeline()),
      labels: async () => pull.labels.map(({ name }) => name),
      labelEvents: async () => labelEventsOf(await timeline()),
      protection: async () => fetchProtection(api, await branch()),
      teams: () => fetchTeams(needs, codeowners, (team) => teamMembers(api, team)),
      specialFiles: async () => fetchFileKinds(trees, pull, await files()),
      patches: async () => fetchPatches(api, trees, pull, staleApprovals(await reviews(), change, await history())),
    };
  }

  async function publishedAs(name: string): ReturnType<Reading['publishedStatus']> {
    const last = (await statuses()).findLast(({ context }) => context === name);
    return last ? { state: last.status, description: last.description, targetUrl: last.target_url || null } : null;
  }

  /** The list's heads lag behind a push, so the branch counts too. */
  async function sameHeadPulls(): Promise<number[]> {
    const { sha, label, repo_id } = pull.head;
    return (await openPulls())
      .filter(({ head }) => head.sha === sha || (label !== '' && head.label === label && head.repo_id === repo_id))
      .map((each) => each.number);
  }

  const mergeBase = async (): Promise<Sha> => expectShape(Sha, pull.merge_base);
  return {
    change,
    policyFile,
    collectors,
    mergeBase,
    prospect,
    publishedStatus: () => publishedAs(GATE_STATUS),
    publishedAs,
    sameHeadPulls,
  };
}
