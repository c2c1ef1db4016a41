// What the queue tells each pull request that is still in it.
import type { Sha } from '../../core/evidence/sha.ts';
import { alarmBranch } from '../../core/queue/branches.ts';
import { baseRunOf } from '../../core/queue/plan.ts';
import { type Outcome, pending, unknown } from '../../core/result.ts';
import { countOf, shortSha } from '../../core/text/phrases.ts';
import type { Line } from './line.ts';
import type { Ready } from './pulls.ts';
import type { BranchRun } from './runs.ts';

const WAIT = 'Wait for CI. The next sweep or merge goes on from there.';

export function alarmOutcome(base: string, at: Sha): Outcome {
  return unknown(
    'queue-alarm',
    `The queue is stopped: a landing left ${base} at ${shortSha(at)}, whose tree has not passed CI.`,
    `Check ${base}, and fix or revert by hand what is broken. Then delete the branch ${alarmBranch(base)}.`,
  );
}

export function waitingOutcome(pull: Ready, line: Line, runs: readonly BranchRun[]): Outcome {
  const { number, judgement } = pull;
  const { base } = judgement.decision.change;
  const unfinished = runs.find(({ kind, state }) => kind === 'unfinished' && state !== 'green');
  if (unfinished)
    return pending('queue-unfinished', `A landing stopped half way, so ${unfinished.name} tests ${base} alone.`, WAIT);
  const retry = runs.find(({ suspect }) => suspect === number);
  if (retry)
    return pending(
      'queue-retrying',
      `The pull request failed with ${base}, and ${retry.name} tests it once more.`,
      WAIT,
    );
  if (line.conflicting.includes(pull))
    return pending(
      'queue-conflict',
      `The pull request conflicts with ${base}, or with one that is ahead of it in the queue.`,
      `Once those have landed, merge ${base} into the branch and resolve the conflict.`,
    );
  const testing = runs.find(({ state, adds }) => state === 'running' && adds?.includes(number));
  if (testing)
    return pending('queue-testing', `The pull request is being tested on ${testing.name}. ${testing.reason}`, WAIT);
  const own = baseRunOf(runs);
  if (own?.state === 'red')
    return pending(
      'queue-base-red',
      `${base} fails by itself, so no pull request is blamed. ${own.reason}`,
      `Open a pull request that fixes ${base}, or rerun the check on ${own.name}. If CI never ran there, run: headlock doctor`,
    );
  const place = line.steps.findIndex((step) => step.pull === pull);
  const message =
    place < 0
      ? "The pull request waits for room in a batch, or under its grant's hourly cap."
      : `The pull request waits in the queue, behind ${countOf(place, 'pull request')}.`;
  return pending('queue-waiting', message, WAIT);
}
