// What every job calls to land pull requests: it tries them, and then moves on the line or the queue that they wait in.
import type { Change } from '../../core/evidence/evidence.ts';
import type { Outcome } from '../../core/result.ts';
import { onStatus } from '../../forges/http/error.ts';
import { advanceQueue } from '../queue/index.ts';
import { isQueueActive } from '../queue/records.ts';
import { mergeChange } from './index.ts';
import { isUpdating, lastPlace, leaveLine, readLine } from './line.ts';
import type { MergeOptions, MergeResult, Merger } from './merger.ts';

/** CI, an AI reviewer or the forge is still at work on an update. Nobody waits in line for a person. */
const AT_WORK = new Set([
  'branch-updating',
  'check-running',
  'check-missing',
  'checks-absent',
  'review-running',
  'mergeability-pending',
  'head-moved',
  'evidence-unobserved',
  'change-moved',
  'merge-busy',
  'merge-in-progress',
  'merge-unclear',
]);

export interface LandOptions extends MergeOptions {
  /** Told of each other pull request that was acted on because it was ahead. */
  readonly onOther?: (result: MergeResult) => Promise<void>;
  /** Told of each queue that is stopped until a person acts. */
  readonly onAlarm?: (alarm: Outcome) => void;
  /** Called in place of moving on the queue, by a server that does so once for many events. */
  readonly deferQueue?: () => Promise<void>;
}

/** Tries one pull request. If it must wait for its turn, those ahead of it are moved on. */
export async function landChange(merger: Merger, number: number, options: LandOptions = {}): Promise<MergeResult> {
  let own = await mergeChange(merger, number, options);
  for (const result of await advanceLandings(merger, [own], options))
    if (result.decision.change.number === number) own = result;
    else await options.onOther?.(result);
  return own;
}

/** Moves on whatever these results wait in. Gives a newer result for each pull request that it tried. */
export async function advanceLandings(
  merger: Merger,
  results: readonly MergeResult[],
  { publish, requeue, onAlarm, deferQueue }: Pick<LandOptions, 'publish' | 'requeue' | 'onAlarm' | 'deferQueue'>,
): Promise<MergeResult[]> {
  const changesWith = (code: string): Change[] =>
    results.filter(({ outcome }) => outcome.code === code).map(({ decision }) => decision.change);
  const advanced: MergeResult[] = [];
  for (const change of new Map(changesWith('turn-waiting').map((each) => [each.base, each])).values())
    advanced.push(...(await advanceLine(merger, change, publish)));
  const waiting = changesWith('queue-waiting');
  if (waiting.length === 0 && !(await isQueueActive(merger.ledger, merger.reader.site))) return advanced;
  if (deferQueue) return deferQueue().then(() => advanced);
  const queue = await advanceQueue(merger, { publish, requeue, waiting });
  for (const alarm of queue.alarms) onAlarm?.(alarm);
  return [...advanced, ...queue.results];
}

/** Gives the turn to each in order, until one has a use for it. */
async function advanceLine(merger: Merger, member: Change, publish?: boolean): Promise<MergeResult[]> {
  const results: MergeResult[] = [];
  for (const place of await readLine(merger.ledger, member)) {
    const result = await mergeChange(merger, place.number, { publish, hasTurn: true }).catch(onStatus([404], null));
    // The pull request was deleted.
    if (!result) {
      await leaveLine(merger.ledger, { ...member, number: place.number }, place);
      continue;
    }
    results.push(result);
    const { change } = result.decision;
    const latest = await lastPlace(merger.ledger, change);
    const keepsTurn = latest && isUpdating(latest) && latest.turn.base === change.base && isAtWork(result);
    // The first in line is told to wait only if another writer has just given the turn to another.
    if (keepsTurn || (result.outcome.code === 'turn-waiting' && change.base === member.base)) break;
    await leaveLine(merger.ledger, change, place);
  }
  return results;
}

function isAtWork({ outcome, decision }: MergeResult): boolean {
  const outcomes = [outcome, ...decision.results];
  return outcomes.every(({ status }) => status !== 'failed') && outcomes.some(({ code }) => AT_WORK.has(code));
}
