// Suites belong to a commit, and do not say for which pull request they ran. When each one was open narrows it down.
import * as z from 'zod';
import { Instant, isAfter } from '../../core/time.ts';
import { at, take } from './api.ts';
import type { Pull } from './pull.ts';
import { fetchWorkflowRun, type Suite } from './suites.ts';

const NEWEST = 'first: 100, orderBy: { field: UPDATED_AT, direction: DESC }';
const FIELDS = '{ nodes { number headRefOid baseRefName createdAt closedAt headRepository { nameWithOwner } } }';

const Other = z.object({
  number: z.int(),
  headRefOid: z.string(),
  baseRefName: z.string(),
  createdAt: Instant,
  closedAt: Instant.nullable(),
  headRepository: z.object({ nameWithOwner: z.string() }).nullable(),
});
type Other = z.infer<typeof Other>;

/** A run is made a moment after its event, by when its pull request may have been closed. */
const DELAY_MS = 60_000;

/**
 * Marks the suites that may belong to another pull request, and leaves out the green ones that surely tested another
 * base.
 */
export async function withOtherPulls(pull: Pull, suites: readonly Suite[]): Promise<readonly Suite[]> {
  const { api, change } = pull;
  const ofPulls = suites.filter(({ workflowRun }) => workflowRun?.event.startsWith('pull_request'));
  const isEarly = (suite: Suite): boolean => isAfter(change.openedAt, suite.createdAt);
  const mayReplace = (suite: Suite): boolean =>
    suite.runs.length > 0 && ofPulls.some((other) => other !== suite && isOfOneSource(other, suite) && isOpen(other));
  const suspects = ofPulls.filter((suite) => isEarly(suite) || mayReplace(suite));
  if (suspects.length === 0) return suites;

  const others = await fetchOthers(pull);
  const judge = async (suite: Suite): Promise<Suite[]> => {
    if (!suspects.includes(suite)) return [suite];
    if (isEarly(suite)) {
      const bases = others.filter((other) => wasOpenFor(other, suite)).map(({ baseRefName }) => baseRefName);
      if (bases.every((base) => base === change.base)) return [suite];
      return isOpen(suite) ? [suite] : [];
    }
    // One that this pull request replaced was closed before it opened, and claims none of its runs.
    const isShared = others.some(
      (other) => wasOpenFor(other, suite) && (other.closedAt === null || isAfter(other.closedAt, change.openedAt)),
    );
    const branch = isShared ? null : (await fetchWorkflowRun(api, suite))?.head_branch;
    return [isShared || (branch && branch !== change.headBranch) ? { ...suite, maybeOtherPull: true } : suite];
  };
  return (await Promise.all(suites.map(judge))).flat();
}

function isOfOneSource({ workflowRun: a }: Suite, { workflowRun: b }: Suite): boolean {
  return a?.event === b?.event && a?.workflow.resourcePath === b?.workflow.resourcePath;
}

function isOpen({ conclusion }: Suite): boolean {
  return !['SUCCESS', 'SKIPPED', 'NEUTRAL'].includes(conclusion ?? '');
}

function wasOpenFor({ createdAt, closedAt }: Other, suite: Suite): boolean {
  const isLate = closedAt !== null && Date.parse(suite.createdAt) > Date.parse(closedAt) + DELAY_MS;
  return !isAfter(createdAt, suite.createdAt) && !isLate;
}

/** Those from the same branch, and recent ones at the same commit. A commit's own list leaves out closed ones. */
async function fetchOthers(pull: Pull): Promise<Other[]> {
  const { number, head, headBranch } = pull.change;
  const answer = await pull.reread(`repository {
    recent: pullRequests(${NEWEST}) ${FIELDS}
    ofBranch: pullRequests(${NEWEST}, headRefName: ${JSON.stringify(headBranch)}) ${FIELDS} }`);
  const listed = (list: string): Other[] => take(z.array(Other), at(answer, 'repository', list, 'nodes'));
  const home = pull.field('headRepository', 'nameWithOwner');
  return [
    ...listed('recent').filter(({ headRefOid }) => headRefOid === head),
    ...listed('ofBranch').filter((other) => other.headRefOid === head || other.headRepository?.nameWithOwner === home),
  ].filter((other) => other.number !== number);
}
