// Reading one of the queue's branches as a run: what it would add to today's base, and what CI says of it.
import type { Sha } from '../../core/evidence/sha.ts';
import { isOfBaseAlone, parseRunMessage, runBranch, type RunLabel } from '../../core/queue/branches.ts';
import type { Run } from '../../core/queue/plan.ts';
import { judgeRun, type RunVerdict } from '../../core/queue/verdict.ts';
import { valueOf } from '../../forges/collecting.ts';
import { clocksAt } from '../../forges/http/clock.ts';
import { onStatus } from '../../forges/http/error.ts';
import type { Commit } from './clone.ts';
import { type Base, type Combined, combine, type QueueContext } from './line.ts';
import type { Ready } from './pulls.ts';
import { wasLandedBy } from './records.ts';

/** On a red base, failures are forgotten after this many of the queue's timeouts, in case they were flaky. */
const TIMEOUTS_TO_EXPIRE = 2;

export interface BranchRun extends Run, RunVerdict {
  readonly name: string;
  readonly commit: Commit;
  /** The pull requests of `adds`, each with the tree that its merge must give. */
  readonly steps: readonly Combined[];
  /** The number of a pull request that it names. */
  readonly witness?: number;
  /** When it times out or expires, in milliseconds. */
  readonly dueAt?: number;
}

export async function readRun(queue: QueueContext, base: Base, name: string, tip: Sha): Promise<BranchRun> {
  const commit = await queue.clone.read(tip);
  const stale: BranchRun = { name, commit, kind: 'batch', state: 'running', reason: '', adds: null, steps: [] };
  // It may name a pull request that does not exist.
  return examine(queue, base, stale).catch(onStatus([404], stale));
}

/** Gives `stale` for a branch that is of no further use. */
async function examine(queue: QueueContext, base: Base, stale: BranchRun): Promise<BranchRun> {
  const { name, commit } = stale;
  const tip = commit.sha;
  const label = parseRunMessage(commit.message);
  const [parent, ...others] = commit.parents;
  // Someone else has pushed to it.
  if (!label || !parent || others.length > 0 || runBranch(base.name, label, commit.tree) !== name) return stale;

  const { kind } = label;
  const witness = label.members.at(-1)?.number ?? 0;
  const left = isOfBaseAlone(kind) ? [] : await stillReady(queue, base, label);
  const steps = await combine(queue, base, left);
  const hasSameTree = steps.length === left.length && (steps.at(-1)?.commit ?? base.tip).tree === commit.tree;
  const isCurrent = hasSameTree && (await showsWholeChange(queue, base, parent, tip));
  const isRetry = kind === 'retry' && (isCurrent || (await isMergeOnEarlierBase(queue, base, left, commit, parent)));
  const suspect = isRetry ? left[0]?.number : undefined;
  if (!isCurrent && suspect === undefined && kind !== 'unfinished')
    return { ...stale, witness, isAbandoned: await isAbandoned(queue, base, label, commit, parent) };

  const members = await Promise.all(
    (left.length > 0 ? left.map(({ number }) => number) : [witness]).map((number) => queue.pulls.judge(number)),
  );
  const { policy, evidence } = await queue.pulls.judge(left.at(-1)?.number ?? witness);
  const { timeout } = policy.queue;
  // A date in the future must not put off the timeout.
  const age = Math.abs(clocksAt(evidence.change.url).earlier - commit.committedAt);
  const verdict = judgeRun({
    commit: tip,
    members,
    checks: await queue.merger.reader.readCommitChecks(tip, evidence.change, valueOf(evidence.requiredChecks)),
    paths: left.length === 0 ? [] : await queue.clone.pathsBetween(isCurrent ? base.tip.sha : parent, tip),
    isOverdue: age > timeout,
  });
  // A rerun can take away the green on which its landing began.
  if (verdict.state !== 'green' && (await isAbandoned(queue, base, label, commit, parent)))
    return { ...stale, witness, isAbandoned: true };
  const isExpired = age > TIMEOUTS_TO_EXPIRE * timeout;
  const dueAt = commit.committedAt + (verdict.state === 'running' ? 1 : TIMEOUTS_TO_EXPIRE) * timeout + 1;
  const run = { ...stale, ...verdict, kind, witness, suspect, isExpired, dueAt };
  return isCurrent ? { ...run, steps, adds: left.map(({ number }) => number) } : run;
}

/** CI may pick its jobs by a commit's diff, so that must hold every path that the landing changes. */
async function showsWholeChange({ clone }: QueueContext, base: Base, parent: Sha, tip: Sha): Promise<boolean> {
  if (parent === base.tip.sha) return true;
  if (!(await clone.isAncestor(parent, base.tip.sha))) return false;
  const shown = new Set(await clone.pathsBetween(parent, tip));
  return (await clone.pathsBetween(base.tip.sha, tip)).every((path) => shown.has(path));
}

/** A retry outlives the base that it was built on, and blames its pull request only if it holds nothing else. */
async function isMergeOnEarlierBase(
  queue: QueueContext,
  base: Base,
  pulls: Ready[],
  commit: Commit,
  parent: Sha,
): Promise<boolean> {
  if (pulls.length !== 1 || !(await queue.clone.isAncestor(parent, base.tip.sha))) return false;
  const [step] = await combine(queue, { ...base, tip: await queue.clone.read(parent) }, pulls);
  return step?.commit.tree === commit.tree;
}

async function stillReady({ pulls }: QueueContext, base: Base, { members }: RunLabel): Promise<Ready[]> {
  await pulls.confirm(members.map(({ number }) => number));
  return members.flatMap(({ number, head }) =>
    pulls.readyFor(base.name).filter((pull) => pull.number === number && pull.judgement.decision.head === head),
  );
}

async function isAbandoned(
  queue: QueueContext,
  base: Base,
  label: RunLabel,
  commit: Commit,
  parent: Sha,
): Promise<boolean> {
  const { clone, pulls, merger } = queue;
  if (parent === base.tip.sha || (await clone.passedThrough(commit.tree, parent, base.tip))) return false;
  for (const { number } of label.members)
    if (await wasLandedBy(merger.ledger, await pulls.changeOf(number), commit.sha)) return true;
  return false;
}
