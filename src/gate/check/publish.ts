// Setting the gate's status. It belongs to a commit, so it speaks for every open pull request that has that head.
import pLimit from 'p-limit';
import type { Decision, Ruling } from '../../core/decide.ts';
import { type Outcome, unseen } from '../../core/result.ts';
import { observed, type Part } from '../../core/evidence/part.ts';
import { boundStatus, GATE_STATUS, requiresBoundStatus } from '../../core/rules/checks/selector.ts';
import { observe, once } from '../../forges/collecting.ts';
import type { Reader } from '../../forges/forge.ts';
import { type GateStatus, gateStatusOf, type StatusBoard } from '../../forges/gate-status.ts';
import { onStatus } from '../../forges/http/error.ts';
import type { Environment } from '../../forges/site.ts';
import { skewAt, unmetIn } from './clocks.ts';
import { judgeChange, type LiveJudgement } from './index.ts';

const JUDGED_AT_ONCE = 4;

export interface PublishOptions {
  readonly env: Environment;
  readonly targetUrl?: string;
  /** Pull requests that the caller has seen at this head, in case the forge does not list them. */
  readonly seenAtHead?: readonly number[];
}

export interface Publication {
  readonly isWritten: boolean;
  /** Why the status is not green although the pull request is allowed. */
  readonly withheld?: Outcome;
  /** The statuses that the gate keeps on this head. */
  readonly contexts: readonly string[];
}

/** Sets the gate's status on the head, unless it already says the same. */
export async function publish(reader: Reader, judgement: LiveJudgement, options: PublishOptions): Promise<Publication> {
  const { decision, reading } = judgement;
  const others = once(() => observe(() => judgeSameHeadPulls(reader, judgement, options)));
  if (decision.change.state !== 'open') {
    await reading.endPendingStatuses?.();
    const isWritten = decision.change.state === 'closed' && (await replaceGreenOfClosed(reader, judgement, others));
    return { isWritten, contexts: [] };
  }
  const plain = await publishAs(reader, judgement, options, { published: await fetchGateStatus(reading), others });
  const context = boundStatus(decision.change.base);
  const { publishedAs } = reading;
  if (!publishedAs) return { ...plain, contexts: [GATE_STATUS] };
  const standing = await observe(() => publishedAs(context));
  const published = standing.observed ? standing.value : null;
  // An existing status is kept up to date. So is one that may exist, unless the base is known not to require it.
  if (!published && !((await isBoundStatusRequired(judgement)) ?? !standing.observed))
    return { ...plain, contexts: [GATE_STATUS] };
  const intoBase = async (): Promise<Part<Decision[]>> => {
    const all = await others();
    return all.observed ? observed(all.value.filter(({ change }) => change.base === decision.change.base)) : all;
  };
  const bound = await publishAs(reader, judgement, options, { context, published, others: intoBase });
  return {
    isWritten: plain.isWritten || bound.isWritten,
    withheld: bound.withheld ?? plain.withheld,
    contexts: [GATE_STATUS, context],
  };
}

/** The head would show its green to a pull request that is reopened or opened there. Gives whether it wrote. */
async function replaceGreenOfClosed(
  reader: Reader,
  { decision, reading: { publishedAs } }: LiveJudgement,
  others: Slot['others'],
): Promise<boolean> {
  if (!publishedAs) return false;
  const { change } = decision;
  let isWritten = false;
  for (const context of [boundStatus(change.base), GATE_STATUS]) {
    if ((await publishedAs(context))?.state !== 'success') continue;
    const open = await others();
    const isInUse = open.observed && open.value.some((it) => context === GATE_STATUS || it.change.base === change.base);
    if (!isInUse) await reader.publishStatus(change, gateStatusOf(decision), context);
    isWritten ||= !isInUse;
  }
  return isWritten;
}

/** Null if the branch's rules cannot be read. */
async function isBoundStatusRequired({ evidence, policy, reading }: LiveJudgement): Promise<boolean | null> {
  const required = evidence.requiredChecks.observed
    ? evidence.requiredChecks
    : await observe(async () => (await reading.collectors(policy.needs).requiredChecks?.()) ?? []);
  return required.observed ? requiresBoundStatus(required.value, evidence.change.base) : null;
}

/** One of the gate's statuses on the head. */
interface Slot {
  /** Default: `headlock`. */
  readonly context?: string;
  readonly published: GateStatus | null;
  /** The decisions on the other pull requests that it speaks for. */
  readonly others: () => Promise<Part<Decision[]>>;
}

async function publishAs(
  reader: Reader,
  { decision }: LiveJudgement,
  options: PublishOptions,
  { context, published, others }: Slot,
): Promise<Omit<Publication, 'contexts'>> {
  const isGreen = published?.state === 'success';
  const own = gateStatusOf(decision, options.targetUrl);
  // Two pull requests with one head would trigger each other for ever if each overwrote the other's description.
  const replacesDescription = published !== null && !isGreen && !isSame(published, own);
  const checksOthers =
    decision.verdict === 'allow' || replacesDescription || (isGreen && isOnlyMergeabilityUnknown(decision));
  const shared = checksOthers ? sharedRuling(decision, await others()) : null;
  const ruling = withoutUntimedGreen(shared ?? decision, decision);
  // The forge recomputes mergeability whenever the base moves, sends no event, and refuses a conflict itself.
  if (isGreen && isOnlyMergeabilityUnknown(ruling)) return { isWritten: false };
  const status = shared ? gateStatusOf(ruling) : gateStatusOf(ruling, options.targetUrl);
  const isWritten = !isSame(published, status);
  if (isWritten) await reader.publishStatus(decision.change, status, context);
  const isWithheld = decision.verdict === 'allow' && ruling.verdict !== 'allow';
  return { isWritten, withheld: isWithheld ? ruling.results[0] : undefined };
}

/** Whether the only thing pending is the forge's check for conflicts. */
export function isOnlyMergeabilityUnknown(ruling: Ruling): boolean {
  const unmet = unmetIn(ruling);
  return unmet.length > 0 && unmet.every(({ code }) => code === 'mergeability-pending');
}

/**
 * With a wrong clock, a green status that ends at a set time (under a waiver, or before a freeze) cannot be withdrawn
 * in time.
 */
function withoutUntimedGreen(ruling: Ruling, { change }: Decision): Ruling {
  const skew = ruling.verdict === 'allow' && ruling.retryAt !== null && skewAt(change.url);
  return skew ? { ...ruling, verdict: 'hold', results: [{ id: 'clock', ...skew }] } : ruling;
}

/** `boundTo` is the base, if that requires its own status. */
export async function publishOnChange(board: StatusBoard, status: GateStatus, boundTo?: string): Promise<void> {
  if (!isSame(await fetchGateStatus(board), status)) await board.publishStatus(status);
  const { publishedAs } = board;
  if (boundTo === undefined || !publishedAs) return;
  const context = boundStatus(boundTo);
  if (!isSame(await fetchGateStatus({ publishedStatus: () => publishedAs(context) }), status))
    await board.publishStatus(status, context);
}

function isSame(published: GateStatus | null, status: GateStatus): boolean {
  return (
    published?.state === status.state &&
    published.description === status.description &&
    (!status.targetUrl || published.targetUrl === status.targetUrl)
  );
}

/** The status that is on the commit now. Null if it cannot be read, so that it is written again. */
export async function fetchGateStatus(board: Pick<StatusBoard, 'publishedStatus'>): Promise<GateStatus | null> {
  const current = await observe(() => board.publishedStatus());
  return current.observed ? current.value : null;
}

/**
 * The worst verdict of the open pull requests at this head, whichever of them asks. Null if this one's own verdict is
 * enough.
 */
function sharedRuling(decision: Decision, others: Part<Decision[]>): Ruling | null {
  if (!others.observed) {
    const results = [{ id: 'same-head', ...unseen('the other pull requests at this head', others) }];
    const mayBeGreen = decision.verdict === 'allow' || isOnlyMergeabilityUnknown(decision);
    return mayBeGreen ? { ...decision, verdict: 'hold', results } : null;
  }
  if (others.value.length === 0) return null;
  const all = [decision, ...others.value].toSorted((a, b) => a.change.number - b.change.number);
  const unready = all.filter(({ verdict }) => verdict !== 'allow');
  const stopped = unready.filter((each) => !isOnlyMergeabilityUnknown(each));
  const worst = stopped.find(({ verdict }) => verdict === 'hold') ?? stopped[0] ?? unready[0];
  if (!worst) return decision;
  const named = (message: string): string => `Pull request ${worst.change.number} has this head too: ${message}`;
  return { ...worst, results: worst.results.map((result) => ({ ...result, message: named(result.message) })) };
}

async function judgeSameHeadPulls(
  reader: Reader,
  { decision, reading }: LiveJudgement,
  { env, seenAtHead = [] }: PublishOptions,
): Promise<Decision[]> {
  const numbers = new Set([...(await reading.sameHeadPulls()), ...seenAtHead]);
  numbers.delete(decision.change.number);
  const judged = await pLimit(JUDGED_AT_ONCE).map(numbers, (number) =>
    // It may have been deleted since it was seen.
    judgeChange(reader, number, { env }).catch(onStatus([404], null)),
  );
  return judged
    .flatMap((other) => other?.decision ?? [])
    .filter(({ change }) => change.state === 'open' && change.head === decision.head);
}
