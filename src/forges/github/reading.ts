import * as z from 'zod';
import type { History } from '../../core/evidence/evidence.ts';
import type { Part } from '../../core/evidence/part.ts';
import { Sha } from '../../core/evidence/sha.ts';
import type { Needs } from '../../core/policy/needs.ts';
import type { PolicyLookup } from '../../core/policy/source.ts';
import { latest } from '../../core/time.ts';
import { withBaseMerges } from '../base-merges.ts';
import { firstFile, once, staleApprovals, teamsOf, valueOf } from '../collecting.ts';
import type { Collectors, Reading } from '../forge.ts';
import { unusableAnswer } from '../http/error.ts';
import type { OwnJob } from '../own-job.ts';
import { allNodes, at, take, NEXT_PAGE } from './api.ts';
import { commitsOf, isCleanBaseMerge } from './commits.ts';
import { mergeBaseOf } from './contents.ts';
import { CAPABILITIES } from './facts.ts';
import { fileKindsOf, filesOf, withEmptyDiffs } from './files.ts';
import { openHeadChecks } from './head-checks.ts';
import { openMergeability } from './mergeability.ts';
import { commentsOf, reviewsOf } from './posts.ts';
import { Oid, type Pull } from './pull.ts';
import { groupBranches } from './queries.ts';
import { readFile, teamMembers } from './repository.ts';
import { requiredChecksOf } from './required-checks.ts';
import { gateStatusOn } from './statuses.ts';
import { fetchThreads } from './threads.ts';
import { historyOf, labelEventsOf, pushedAt, timelineOf } from './timeline.ts';

const Label = z.object({ name: z.string() });
const Listed = z.object({ number: z.int(), headRefOid: Sha });
const Associated = Listed.extend({ state: z.string(), repository: z.object({ id: z.string() }) });
const GroupBranch = z.object({ name: z.string(), target: Oid });
const Home = z.object({
  id: z.string(),
  pullRequests: z.object({ nodes: z.array(Listed) }),
});

/** A pull request whose PULL_FIELDS are at hand. */
export function readingOf(
  pull: Pull,
  policyFile: Part<PolicyLookup>,
  ownJob: OwnJob | null,
  mergeability = openMergeability(pull.api, [pull.field()]),
): Reading {
  return {
    change: pull.change,
    policyFile,
    collectors: (needs) => ({
      ...collectorsOf(pull, policyFile, needs, ownJob),
      mergeability: () => mergeability(pull),
    }),
    mergeBase: () => mergeBaseOf(pull),
    publishedStatus: async () => gateStatusOn(await pull.headCommit()),
    sameHeadPulls: () => fetchSameHeadPulls(pull),
  };
}

/** A merge group's commit shows the status of any change that is opened at it, under whatever rules its base has. */
async function expectNoGroup(pull: Pull): Promise<void> {
  const groups = await allNodes('merge groups', GroupBranch, pull.field('home', 'refs'), async (after) =>
    at(await pull.reread(`repository { ${groupBranches(NEXT_PAGE)} }`, after), 'repository', 'refs'),
  );
  const group = groups.find(({ target }) => target.oid === pull.change.head);
  if (group) throw unusableAnswer(`The head is a merge group's commit, on the branch gh-readonly-queue/${group.name}`);
}

async function fetchSameHeadPulls(pull: Pull): Promise<number[]> {
  const home = take(Home, pull.field('home'));
  await expectNoGroup(pull);
  const associated = [
    pull.field('ofBranch', 'associatedPullRequests', 'nodes'),
    at(await pull.headCommit(), 'associatedPullRequests', 'nodes'),
  ]
    .flatMap((nodes) => take(z.array(Associated).nullable(), nodes) ?? [])
    .filter(({ state, repository }) => state === 'OPEN' && repository.id === home.id);
  return [...home.pullRequests.nodes, ...associated]
    .filter(({ headRefOid }) => headRefOid === pull.change.head)
    .map(({ number }) => number);
}

function collectorsOf(pull: Pull, policyFile: Part<PolicyLookup>, needs: Needs, ownJob: OwnJob | null): Collectors {
  const { api, change } = pull;
  const files = once(() => filesOf(pull));
  const timeline = once(() => timelineOf(pull));
  const requiredChecks = once(() => requiredChecksOf(pull));
  const reviews = once(() => reviewsOf(pull, timeline, needs));
  const comments = once(() => commentsOf(pull, needs));
  const labels = once(async () => (await pull.nodes('labels', Label)).map(({ name }) => name));
  const codeowners = once(() =>
    firstFile(CAPABILITIES.codeowners.paths, async (path) =>
      readFile(api, change.repo, path, valueOf(policyFile).commit),
    ),
  );

  const { checks, firstSighting } = openHeadChecks(pull, { needs, ownJob, requiredChecks, reviews, comments });

  const history = once(async (): Promise<History> => {
    const { headArrivedAt, baseChangedAt } = await historyOf(pull, await timeline(), firstSighting);
    // A label names no commit, so a waiver rests on the time of the push alone.
    const mayBeWaived =
      needs.waiverLabels.length > 0 && (await labels()).some((label) => needs.waiverLabels.includes(label));
    return {
      headArrivedAt: mayBeWaived ? latest([headArrivedAt, await pushedAt(pull)]) : headArrivedAt,
      baseChangedAt,
    };
  });

  return {
    files: async () => (needs.countsLines ? withEmptyDiffs(pull, await files()) : files()),
    requiredChecks,
    reviews,
    comments,
    labels,
    history,
    codeowners,
    branchTip: async () => take(Sha.nullable(), pull.field('headRef', 'target', 'oid')),
    specialFiles: async () => fileKindsOf(pull, await files()),
    commits: async () =>
      withBaseMerges(await commitsOf(pull), reviews, needs, (merge) => isCleanBaseMerge(pull, merge)),
    checks,
    threads: () => fetchThreads(pull),
    labelEvents: async () => labelEventsOf(await timeline()),
    teams: () => teamsOf(needs, codeowners, (team) => teamMembers(api, team)),
    protection: async () => (await import('./protection.ts')).protectionOf(api, change.base),
    patches: async () =>
      (await import('./patches.ts')).patchesOf(
        pull,
        staleApprovals(await reviews(), change, await history()),
        await timeline(),
      ),
  };
}
