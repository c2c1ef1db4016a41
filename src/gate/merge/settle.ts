// What became of a write is learned by reading, never by sending it again.
import { failed, type Outcome, retryingAt, unknown } from '../../core/result.ts';
import { shortSha } from '../../core/text/phrases.ts';
import { instantOf, isAfter } from '../../core/time.ts';
import { clocksAt } from '../../forges/http/clock.ts';
import type { LandedCommit, Merged, MergeState, Writer } from '../../forges/writer.ts';
import { retry } from '../../system/retry.ts';
import { IN_PROGRESS } from './intents.ts';
import { type Act, type Merger, nothing, writerFor } from './merger.ts';
import { endIntent, recordLanding } from './outcomes.ts';
import { stateOf } from './process.ts';
import type { Intent } from './records.ts';

/** A forge can finish a write after its sender has gone. */
const WATCH_PAUSES_MS = [250, 750, 2000];

const NOT_LANDED = failed('merge-not-landed', 'Reading shows that the write did nothing.', 'Run the merge again.');

export const AFTER_ON_BASE =
  'Look at that commit. If it is this pull request, close that. If not, merge by hand, or push a new head.';

/** Reads until the write shows, for a few seconds at most. */
export function watch(writer: Writer, { body }: Intent, pauses = WATCH_PAUSES_MS): Promise<MergeState> {
  const { number } = body.authorisation.saved.evidence.change;
  return retry(() => writer.inspect(number), {
    pauses,
    until: ({ state, queued }) => state !== 'open' || queued !== null,
  });
}

/** Records the write if the state shows it. `accepted`: the forge's answer already said that it was done. */
export async function recordIfShown(
  merger: Merger,
  intent: Intent,
  mergeState: MergeState,
  accepted = false,
): Promise<Act | null> {
  const { merged, queued, base: into } = mergeState;
  const knownFrom = accepted ? 'answer' : 'reading';
  if (merged && (accepted || isOurs(intent, mergeState, merged)))
    return recordLanding(merger, intent, { action: 'merged', commit: merged.commit, into, knownFrom });
  if (merged) {
    const what = merged.head ? `${shortSha(merged.head)} was merged` : 'The pull request was merged';
    const outcome = failed(
      'merged-by-other',
      `${what} by ${merged.by ?? 'someone'}, not by this write.`,
      'To judge that merge, run: headlock audit',
    );
    return endIntent(merger.ledger, intent, 'merged-by-other', outcome, { commit: merged.commit });
  }
  const isQueued = intent.body.write === 'enqueue' && queued?.byWriter && mergeState.head === intent.body.head;
  return isQueued ? recordLanding(merger, intent, { action: 'queued', commit: null, into, knownFrom }) : null;
}

function isOurs({ body }: Intent, mergeState: MergeState, { head, byWriter }: Merged): boolean {
  if (byWriter === false) return false;
  // The writer's own merges are pinned, so a head that the forge no longer tells was the judged one.
  return head === null ? byWriter === true || mergeState.head === body.head : head === body.head;
}

export function unclear({ body }: Intent, reason: string): Outcome {
  const message = `The ${body.write} of ${shortSha(body.head)} may or may not have happened. ${reason}`;
  return retryingAt(
    unknown('merge-unclear', message, 'Run this again: it reads the pull request and its base before any new write.'),
    body.leaseEnd,
  );
}

/** Settles the intent of a writer that crashed or got no clear answer. Null: nothing was written, so it is unlocked. */
export async function settle(merger: Merger, intent: Intent): Promise<Act | null> {
  const { leaseEnd, process: sender } = intent.body;
  const isLeased = isAfter(leaseEnd, instantOf(clocksAt(intent.body.url).earlier));
  const senderState = isLeased ? stateOf(sender) : 'ended';
  const stillOpen = nothing(
    retryingAt({ ...IN_PROGRESS, next: `Check again. The lock ends by ${leaseEnd}.` }, leaseEnd),
  );
  if (senderState === 'running') return stillOpen;

  const writer = await writerFor(merger);
  const mergeState = await watch(writer, intent, isLeased && senderState === 'ended' ? WATCH_PAUSES_MS : []);
  const shown = await recordIfShown(merger, intent, mergeState);
  if (shown) return shown;
  if (senderState === 'elsewhere') return stillOpen;

  const trace = await traceOnBase(writer, intent, mergeState);
  if (trace) return endIntent(merger.ledger, intent, 'on-base', onBase(mergeState.base, trace.sha));
  await endIntent(merger.ledger, intent, 'not-merged', NOT_LANDED);
  return null;
}

function onBase(base: string, commit: string): Outcome {
  return unknown(
    'merge-on-base',
    `The forge does not show the pull request as merged, but after an unclear write ${base} gained ${shortSha(commit)}, which looks like it.`,
    AFTER_ON_BASE,
  );
}

/** A forge can move the base and then fail before it marks the pull request merged. A second write would land it twice. */
async function traceOnBase(
  writer: Writer,
  { body }: Intent,
  { baseTip }: MergeState,
): Promise<LandedCommit | undefined> {
  const { base, grant, saved } = body.authorisation;
  if (!base.tip || !baseTip || base.tip === baseTip) return undefined;
  const { change, commits } = saved.evidence;
  const ownMessage = commits.observed ? commits.value.find(({ sha }) => sha === body.head)?.message.trim() : undefined;
  const titles = [change.title, body.message?.title];
  const isThePullRequest = ({ sha, parents, message }: LandedCommit): boolean =>
    [sha, ...parents].includes(body.head) ||
    message.split('\n', 1).some((subject) => subject.endsWith(`(#${change.number})`) || titles.includes(subject)) ||
    (grant.method === 'rebase' && message.trim() === ownMessage);
  return (await writer.commitsBetween(base.tip, baseTip)).find(isThePullRequest);
}
