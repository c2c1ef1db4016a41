// `landing: update`: a head merges only if it contains the base's tip. Any other is brought up to date in its turn.
import type { Change, Check } from '../../core/evidence/evidence.ts';
import type { Part } from '../../core/evidence/part.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import type { Grant } from '../../core/policy/schema.ts';
import { failed, type Outcome, pending, retryingAt, unseen } from '../../core/result.ts';
import { latestRuns } from '../../core/rules/checks/latest-runs.ts';
import { isCi } from '../../core/rules/checks/triggers.ts';
import { requiresChecks } from '../../core/rules/rule.ts';
import { countOf, listOf, shortSha } from '../../core/text/phrases.ts';
import { instantOf, isAfter } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import type { MergeState, Refusal } from '../../forges/writer.ts';
import type { LiveJudgement } from '../check/index.ts';
import { isUpdating, joinLine, lastPlace, nowAt, type Place, readLine, recordTurn } from './line.ts';
import { type MergeOptions, type Merger, writerFor } from './merger.ts';
import type { Turn } from './records.ts';
import { KEEP_RUNNING, updateRefusal } from './stops.ts';

/** A forge updates a branch in the background. One that has not moved by then never will. */
const UPDATE_SHOWS_MS = 120_000;
/** A check that has not started this long after an update may be one that a path filter left out. */
const CHECKS_START_MS = 900_000;
/** No event tells that the writer's rights have changed. */
const RETRY_REFUSED_MS = 3_600_000;
/** No event on a pull request tells that its turn has come. Whichever is tried moves the whole line on. */
const POLL_MS = 60_000;
const LONGEST_POLL_MS = 900_000;

export interface Candidate {
  readonly judgement: LiveJudgement;
  readonly grant: Grant;
  readonly mergeState: MergeState;
}

/** For an allowed, granted pull request whose head lacks `baseTip`. It joins the line, or in its turn is updated. */
export async function bringUpToDate(
  merger: Merger,
  candidate: Candidate,
  baseTip: Sha,
  { hasTurn, requeue }: MergeOptions,
): Promise<Outcome> {
  const { change } = candidate.judgement.decision;
  const { head, base } = change;
  const last = await lastPlace(merger.ledger, change);
  const earlier = last?.turn.head === head && last.turn.base === base ? last : null;
  const ageMs = earlier ? nowAt(change) - Date.parse(earlier.at) : Infinity;
  const turn = waitingTurn(candidate, baseTip, last);
  if (earlier?.turn.step === 'updating')
    return ageMs < UPDATE_SHOWS_MS ? updating(change) : refuse(merger, change, turn, neverMoved(change));
  if (earlier?.turn.refusal && ageMs < RETRY_REFUSED_MS && !requeue)
    return refused(earlier.turn.refusal, Date.parse(earlier.at));
  return hasTurn ? update(merger, candidate, turn) : waiting(change, await joinLine(merger.ledger, change, turn));
}

function waitingTurn({ judgement, grant }: Candidate, baseTip: Sha, last: Place | null): Turn {
  const { url, head, base } = judgement.decision.change;
  const { passed, reportsBy } = last?.turn ?? {};
  return { url, head, base, baseTip, priority: grant.priority ?? 0, step: 'waiting', passed, reportsBy };
}

async function update(merger: Merger, { judgement, mergeState }: Candidate, turn: Turn): Promise<Outcome> {
  const { change } = judgement.decision;
  const checks = await checksOf(judgement);
  if (!checks.observed) return unseen('the checks', checks);
  if (checks.value.some(({ app }) => app === mergeState.ciIgnoringWriter))
    return refuse(merger, change, turn, startsNoCi(change));
  // What the base gained may hold a workflow, which the update then writes to the branch.
  const writer = await writerFor(merger, 'write-workflows');
  const { agents, queue } = judgement.policy;
  const ran = checks.value.filter((check) => ['success', 'running'].includes(check.state) && isCi(check, agents));
  // An earlier update may have been overtaken before its checks were reported.
  const passed = [...new Set([...(turn.passed ?? []), ...ran.map(({ name }) => name)])];
  const until = instantOf(nowAt(change) + queue.timeout);
  const reportsBy = instantOf(nowAt(change) + Math.min(queue.timeout, CHECKS_START_MS));
  const wait = await merger.ledger.exclusive(async (transaction) => {
    const line = await readLine(transaction, change);
    const holder = line.find(isUpdating);
    if (holder && holder.number !== change.number) return waiting(change, line);
    if (holder?.turn.head === change.head) return updating(change);
    await recordTurn(transaction, change, { ...turn, step: 'updating', until, passed, reportsBy });
    return null;
  });
  if (wait) return wait;
  const answer = await writer.update(change);
  // After an unclear answer the next reading shows whether the branch moved.
  if (answer.status !== 'refused') return updating(change);
  if (answer.kind !== 'busy') return refuse(merger, change, turn, updateRefusal(answer, change));
  await recordTurn(merger.ledger, change, turn);
  return busy(answer);
}

/** Just after an update, a forge's answers mix the old head and the new. That is a wait, and no hold. */
export async function whileUpdateShows({ ledger }: Merger, { decision }: LiveJudgement): Promise<Outcome | null> {
  const { change, results } = decision;
  const [lead] = results;
  const isMixed = lead?.code === 'head-moved' || (lead?.code === 'evidence-unobserved' && !lead.retryAt);
  const last = isMixed ? await lastPlace(ledger, change) : null;
  return last?.turn.step === 'updating' && nowAt(change) - Date.parse(last.at) < UPDATE_SHOWS_MS
    ? updating({ ...change, head: last.turn.head })
    : null;
}

/** For a head that contains the base's tip: why it must not merge yet, or null. */
export async function whyNotYet({ ledger }: Merger, candidate: Candidate, baseTip: Sha): Promise<Outcome | null> {
  const { judgement } = candidate;
  const { change } = judgement.decision;
  const last = await lastPlace(ledger, change);
  const turn = waitingTurn(candidate, baseTip, last);
  const holder = (await readLine(ledger, change)).find(isUpdating);
  if (holder && holder.number !== change.number && holder.turn.priority >= turn.priority) {
    const reason = `Merging the pull request now would waste the run of CI on #${holder.number}.`;
    return waiting(change, await joinLine(ledger, change, turn), reason);
  }
  return whyNotRetested(judgement, turn);
}

/** The checks that ran before an update are awaited after it. A fast one must not stand in for a slow one. */
async function whyNotRetested(judgement: LiveJudgement, { passed = [], reportsBy }: Turn): Promise<Outcome | null> {
  if (passed.length === 0) return null;
  const { policy, decision } = judgement;
  const checks = await checksOf(judgement);
  if (!checks.observed) return unseen('the checks', checks);
  const again = checks.value.filter(({ name }) => passed.includes(name));
  const named = (state: Check['state']): string[] => again.flatMap((run) => (run.state === state ? run.name : []));
  // A rule about checks has its own view of those that are red or running.
  const isJudged = policy.rules.some(
    ({ id, requirement }) =>
      requiresChecks(requirement) && decision.results.some((each) => each.id === id && each.status === 'passed'),
  );
  const red = isJudged ? [] : named('failure');
  if (red.length > 0)
    return failed(
      'update-failed',
      `${listOf(red)} ran before the update, and fails since.`,
      'Fix the cause, and push.',
    );
  const mayStart = reportsBy !== undefined && isAfter(reportsBy, instantOf(nowAt(decision.change)));
  const absent = passed.filter((name) => !again.some((run) => run.name === name));
  const awaited = [
    ...(mayStart || (!isJudged && again.length === 0) ? absent : []),
    ...(isJudged ? [] : named('running')),
  ];
  if (awaited.length === 0) return null;
  const next = `${KEEP_RUNNING} If CI never starts, run it, or merge by hand.`;
  const outcome = pending('branch-updating', `The updated branch waits for ${listOf(awaited)}.`, next);
  return retryingAt(outcome, mayStart ? reportsBy : undefined);
}

/** The runs that count, but for the gate's own. They are read now if no rule asked for them. */
async function checksOf({ evidence, reading, policy }: LiveJudgement): Promise<Part<readonly Check[]>> {
  const collect = reading.collectors(policy.needs).checks;
  const checks = evidence.checks.observed || !collect ? evidence.checks : await observe(collect);
  if (!checks.observed) return checks;
  return { ...checks, value: latestRuns(checks.value.filter(({ own }) => !own)).map(({ check }) => check) };
}

function waiting(change: Change, line: readonly Place[], reason = `The branch is behind ${change.base}.`): Outcome {
  const index = line.findIndex(({ number }) => number === change.number);
  const ahead = index < 0 ? line.length : index;
  const place =
    ahead === 0 ? 'The pull request is next in line.' : `The line has ${countOf(ahead, 'pull request')} ahead of it.`;
  const retryAt = instantOf(Date.now() + Math.min(Math.max(ahead, 1) * POLL_MS, LONGEST_POLL_MS));
  return retryingAt(pending('turn-waiting', `${reason} ${place}`, KEEP_RUNNING), retryAt);
}

function updating({ head, base }: Change): Outcome {
  const message = `The writer is bringing ${shortSha(head)} up to date with ${base}. The pull request merges once CI passes on the new head.`;
  return retryingAt(pending('branch-updating', message, KEEP_RUNNING), instantOf(Date.now() + UPDATE_SHOWS_MS));
}

function busy({ reason, retryAt }: Refusal): Outcome {
  return retryingAt(pending('merge-busy', reason, 'Try again in a moment.'), retryAt);
}

type Reason = NonNullable<Turn['refusal']>;

function neverMoved({ base }: Change): Reason {
  return {
    message: 'The forge was asked to update the branch, but the branch did not move.',
    next: `Merge ${base} into the branch, or rebase it.`,
  };
}

function startsNoCi({ base }: Change): Reason {
  return {
    message: `The pull request is behind ${base}, and an update made with the workflow's own token would start no CI.`,
    next: `Give the writer an App or a personal token. Or merge ${base} into the branch yourself.`,
  };
}

async function refuse({ ledger }: Merger, change: Change, turn: Turn, refusal: Reason): Promise<Outcome> {
  await recordTurn(ledger, change, { ...turn, step: 'refused', refusal });
  return refused(refusal, nowAt(change));
}

function refused({ message, next }: Reason, atMs: number): Outcome {
  return retryingAt(failed('update-refused', message, next), instantOf(atMs + RETRY_REFUSED_MS));
}
