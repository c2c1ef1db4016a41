// One base branch's queue: read, plan a step, take it, and so on until there is only CI to wait for.
import type { Sha } from '../../core/evidence/sha.ts';
import { alarmBranch, baseOfBranch, QUEUE_PREFIX, runBranch, runMessage } from '../../core/queue/branches.ts';
import { type NewRun, planStep } from '../../core/queue/plan.ts';
import { type Outcome, retryingAt } from '../../core/result.ts';
import { earliest, type Instant, instantOf } from '../../core/time.ts';
import { clocksAt } from '../../forges/http/clock.ts';
import { purposeOf } from '../../forges/writers.ts';
import { evict } from './exit.ts';
import { landRun } from './land.ts';
import { type Base, combine, type Line, lineOf, type QueueContext } from './line.ts';
import { alarmOutcome, waitingOutcome } from './outcomes.ts';
import type { BranchUpdate } from './remote.ts';
import { type BranchRun, readRun } from './runs.ts';

/** Bounds one advance while others keep moving the base. The next goes on. */
const MOST_STEPS = 100;
const SOON_MS = 10_000;

export interface BaseState {
  readonly alarm?: Outcome;
  /** When to advance again, if no event comes first. */
  readonly retryAt?: Instant;
}

export async function advanceBase(queue: QueueContext, name: string): Promise<BaseState> {
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const state = await takeStep(queue, name);
    if (state === 'paused') break;
    if (state !== 'moved-on') return state;
  }
  return { retryAt: instantOf(Date.now() + SOON_MS) };
}

async function takeStep(queue: QueueContext, name: string): Promise<BaseState | 'moved-on' | 'paused'> {
  const { remote, clone, pulls } = queue;
  const tips = await remote.tips([name]);
  const [tip, alarmAt] = [tips.get(name), tips.get(alarmBranch(name))];
  const branches = [...tips].filter(([branch]) => branch.startsWith(QUEUE_PREFIX) && baseOfBranch(branch) === name);
  if (!tip) return clear(queue, branches);
  if (alarmAt) {
    const alarm = alarmOutcome(name, alarmAt);
    for (const pull of pulls.readyFor(name)) pulls.report(pull, alarm);
    return { alarm };
  }

  const heads = pulls.readyFor(name).map(({ judgement }) => judgement.decision.head);
  await remote.fetch([tip, ...branches.map(([, commit]) => commit), ...heads]);
  const base = { name, tip: await clone.read(tip) };
  const runs: BranchRun[] = [];
  for (const [branch, commit] of branches) runs.push(await readRun(queue, base, branch, commit));
  const line = await lineOf(queue, base, runs);
  const parallel = line.steps[0]?.pull.judgement.policy.queue.parallel ?? 1;
  const step = planStep({ line: line.steps.map(({ pull }) => pull.number), runs, parallel });

  if (step.act === 'test') {
    if (step.start.length + step.drop.length === 0) {
      await clone.remember(tip);
      return rest(queue, base, line, runs);
    }
    if (await pulls.admit(step.start.flatMap((run) => run.pulls)))
      await replaceRuns(queue, base, line, { ...step, runs });
  } else if (step.act === 'land') {
    const landing = await landRun(queue, base, step.run);
    if (landing.ending !== 'wrong-tree') return landing.ending;
    await raiseAlarm(queue, name, landing.tip.sha, runs);
    pulls.finish({ ...landing.result, outcome: alarmOutcome(name, landing.tip.sha) });
  } else if (step.act === 'evict') await evict(queue, step.run);
  else await raiseAlarm(queue, name, step.run.commit.parents[0] ?? tip, runs);
  return 'moved-on';
}

/** For a base that is gone. */
async function clear({ remote }: QueueContext, branches: readonly [string, Sha][]): Promise<BaseState> {
  const removals = branches.map(([name, from]) => ({ name, from, to: null }));
  if (removals.length > 0) await remote.push(removals, 'write');
  return {};
}

function rest({ pulls }: QueueContext, base: Base, line: Line, runs: readonly BranchRun[]): BaseState {
  const deadlines = runs.flatMap(({ dueAt }) => (dueAt !== undefined && dueAt > Date.now() ? dueAt : []));
  const retryAt = earliest(deadlines.map(instantOf)) ?? undefined;
  for (const pull of pulls.readyFor(base.name))
    pulls.report(pull, retryingAt(waitingOutcome(pull, line, runs), retryAt));
  return { retryAt };
}

async function replaceRuns(
  queue: QueueContext,
  base: Base,
  line: Line,
  { start, drop, runs }: { start: readonly NewRun[]; drop: readonly BranchRun[]; runs: readonly BranchRun[] },
): Promise<void> {
  const updates = new Map(drop.map((run) => [run.name, removalOf(run)]));
  // After an abandoned landing, nobody may be left in line.
  const witness = drop.find(({ isAbandoned }) => isAbandoned)?.witness ?? line.steps[0]?.pull.number;
  for (const run of start) {
    const { name, to } = await buildRun(queue, base, run, witness);
    updates.set(name, { name, from: runs.find((each) => each.name === name)?.commit.sha ?? null, to });
  }
  const changesWorkflows = line.steps.some(
    ({ pull }) =>
      start.some((run) => run.pulls.includes(pull.number)) && purposeOf(pull.judgement.evidence) !== 'write',
  );
  await queue.remote.push([...updates.values()], changesWorkflows ? 'write-workflows' : 'write');
}

/** One commit on the base, so that CI sees the whole batch as its change. Its date starts the timeout. */
async function buildRun(
  queue: QueueContext,
  base: Base,
  run: NewRun,
  witness = 0,
): Promise<Omit<BranchUpdate, 'from'>> {
  const { pulls, clone, merger } = queue;
  const ready = pulls.readyFor(base.name);
  const steps = await combine(
    queue,
    base,
    run.pulls.flatMap((number) => ready.filter((pull) => pull.number === number)),
  );
  const changes = await Promise.all(
    (steps.length > 0 ? steps.map(({ pull }) => pull.number) : [witness]).map((number) => pulls.changeOf(number)),
  );
  const label = { kind: run.kind, members: changes };
  const { tree } = steps.at(-1)?.commit ?? base.tip;
  const committedAt = clocksAt(merger.reader.site.baseUrl).earlier;
  const commit = await clone.write({ tree, parents: [base.tip.sha], committedAt, message: runMessage(label) });
  return { name: runBranch(base.name, label, tree), to: commit.sha };
}

/** The alarm is a branch, so that it stops every writer, and a person can end it with no tool. */
async function raiseAlarm({ remote }: QueueContext, base: string, at: Sha, runs: readonly BranchRun[]): Promise<void> {
  // By itself, as another writer's change to a run must not keep the alarm from being raised.
  await remote.push([{ name: alarmBranch(base), from: null, to: at }], 'write');
  await remote.push(runs.map(removalOf), 'write');
}

function removalOf({ name, commit }: BranchRun): BranchUpdate {
  return { name, from: commit.sha, to: null };
}
