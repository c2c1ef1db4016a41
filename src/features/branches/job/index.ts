import { changesByBranch } from '../../../core/branches.ts';
import type { BranchFacts } from '../core/facts.ts';
import { type BranchVerdict, comparisonNeeded, judgeBranch } from '../core/state.ts';
import { HeadlockError } from '../../../core/errors.ts';
import { mapPart } from '../../../core/evidence/part.ts';
import { Glob } from '../../../core/policy/values.ts';
import { globs } from '../../../core/text/glob.ts';
import { countOf } from '../../../core/text/phrases.ts';
import { connectBranches, connectRemover } from '../../../forges/branch-access.ts';
import type { BranchReader, WaitOutLimits } from '../../../forges/branches.ts';
import { observe } from '../../../forges/collecting.ts';
import { type Environment, repoUrl } from '../../../forges/site.ts';
import { RateLimitTooLong, type RateLimitWait, waitingOutRateLimits } from '../../../audit/rate-limit-wait.ts';
import { locateRepo } from '../../../gate/target.ts';
import type { Deletion } from './delete.ts';

export interface BranchesOptions extends RateLimitWait {
  readonly env?: Environment;
  readonly delete?: boolean;
  /** Globs of the branches to look at. */
  readonly only?: readonly string[];
  /** Globs of the branches to leave out. */
  readonly except?: readonly string[];
  readonly onProgress?: (text: string) => void;
}

export interface Branch extends BranchVerdict {
  /** Only where a deletion was due. */
  readonly deletion?: Deletion;
}

export interface Branches {
  readonly repo: string;
  readonly defaultBranch: string;
  readonly branches: readonly Branch[];
}

export async function branches(target?: string, options: BranchesOptions = {}): Promise<Branches> {
  const { env = process.env, onProgress = () => {} } = options;
  const wanted = selection(options);
  const site = await locateRepo(target, env);
  const rateLimitWait = rateLimitWaitOf(options);
  const reader = await connectBranches(site, env, rateLimitWait);
  const remove = options.delete && (await connectRemover(site, env));

  const { defaultBranch, facts } = await collect(reader, wanted, onProgress);
  const verdicts = facts.map(judgeBranch);
  const repo = repoUrl(site);
  if (!remove || !verdicts.some(({ deletable }) => deletable)) return { repo, defaultBranch, branches: verdicts };

  const { deleteBranches } = await import('./delete.ts');
  const deletions = await deleteBranches(verdicts, {
    repo,
    reader,
    remove,
    waitingOutRateLimits: rateLimitWait,
    env,
    onProgress,
  });
  const withDeletion = (verdict: BranchVerdict): Branch => ({ ...verdict, deletion: deletions.get(verdict.name) });
  return { repo, defaultBranch, branches: verdicts.map(withDeletion) };
}

/** Whether somebody should look: commits are stranded, a state is not known, or a deletion did not go through. */
export function needsAttention({ state, deletion }: Branch): boolean {
  return state === 'unobserved' || state === 'moved-after-merge' || (deletion?.result ?? 'deleted') !== 'deleted';
}

async function collect(
  reader: BranchReader,
  wanted: (name: string) => boolean,
  onProgress: (text: string) => void,
): Promise<{ defaultBranch: string; facts: BranchFacts[] }> {
  onProgress('Listing the branches');
  const [{ defaultBranch, defaultTip, branches: listed }, openOf] = await Promise.all([
    reader.list(wanted),
    observe(async () => changesByBranch(await reader.openChanges(), 'from', 'into')),
  ]);
  // A list that shifts while it is paged through can repeat a branch.
  const facts = [...new Map(listed.map((branch) => [branch.name, branch])).values()]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((branch) => ({ ...branch, defaultBranch, open: mapPart(openOf, (of) => of(branch.name)), comparison: null }));
  const unsettled = facts.flatMap((branch) => {
    const needed = comparisonNeeded(branch);
    return needed ? { name: branch.name, ...needed } : [];
  });
  onProgress(`Comparing ${countOf(unsettled.length, 'branch', 'branches')}`);
  const answers = await reader.compare(defaultTip, unsettled);
  const comparisons = new Map(unsettled.map(({ name }, n) => [name, answers[n]]));
  return { defaultBranch, facts: facts.map((each) => ({ ...each, comparison: comparisons.get(each.name) ?? null })) };
}

function selection({ only = ['**'], except = [] }: BranchesOptions): (name: string) => boolean {
  for (const glob of [...only, ...except]) {
    const [mistake, next = 'Correct it.'] = Glob.safeParse(glob).error?.issues[0]?.message.split('\n') ?? [];
    if (mistake) throw new HeadlockError(`The glob "${glob}" is not usable. ${mistake}.`, next);
  }
  const [isIn, isOut] = [globs(only), globs(except)];
  return (name) => isIn(name) && !isOut(name);
}

/** Waits out rate limits as the audit does, but without the audit's advice to resume. */
function rateLimitWaitOf(options: BranchesOptions): WaitOutLimits {
  return (work) =>
    waitingOutRateLimits(work, options).catch((error: unknown) => {
      throw error instanceof RateLimitTooLong ? new HeadlockError(error.message, 'Try again then.') : error;
    });
}
