// Merging from a command: the reader, the writer, the ledger and the key all come from the environment.
import type { Decision, Verdict } from '../../core/decide.ts';
import { HeadlockError } from '../../core/errors.ts';
import type { Reader } from '../../forges/forge.ts';
import type { Environment } from '../../forges/site.ts';
import { writerFrom } from '../../forges/writers.ts';
import { openLedger } from '../../store/ledger/open.ts';
import { writeUserFile } from '../../system/files.ts';
import { envelopeText } from '../../store/signing/envelope.ts';
import type { Judgement } from '../check/judgement.ts';
import { DEFAULT_WAIT_MS, untilSettled } from '../check/wait.ts';
import { expectValid } from '../policy/load.ts';
import { receiptKey } from '../receipt/key.ts';
import type { AgentSession } from '../receipt/predicate.ts';
import { locateChange } from '../target.ts';
import { landChange } from './land.ts';
import type { MergeResult, Merger } from './merger.ts';

export interface MergerOptions extends AgentSession {
  readonly env: Environment;
  /** The path of the key that signs receipts. */
  readonly key?: string;
}

export interface MergeRequest extends MergerOptions {
  readonly publish?: boolean;
  readonly wait?: boolean;
  readonly timeoutMs?: number;
  readonly onWait?: (decision: Decision) => void;
}

export interface MergeRun {
  readonly result: MergeResult;
  /** The last reading of the pull request. */
  readonly judgement: Judgement;
}

/** A key or a ledger that cannot be used stops the work before it starts. */
export async function withMerger<T>(
  reader: Reader,
  options: MergerOptions,
  work: (merger: Merger) => Promise<T>,
): Promise<T> {
  const { env } = options;
  const key = await receiptKey(env, options.key);
  const ledger = await openLedger(env);
  const writer = writerFrom(reader.site, env);
  try {
    const merger = { reader, writer, ledger, key, env, agent: agentOf(options) };
    const branch = env.HEADLOCK_LEDGER_BRANCH?.trim();
    // With no writer nothing is merged, so there is no receipt to lose.
    if (!branch || !writer) return await work(merger);
    if (key.publicPath) throw keyMustLast();
    if (ledger.backend.dialect === 'postgres') return await work(merger);
    const { withLedgerBranch } = await import('../ledger-branch/index.ts');
    return await withLedgerBranch(ledger, { site: reader.site, env, branch, key }, (kept) =>
      work({ ...merger, ledger: kept }),
    );
  } finally {
    await ledger.close();
  }
}

function keyMustLast(): HeadlockError {
  return new HeadlockError(
    'No signing key is set, and receipts could not be verified with one that ends with this job.',
    "Make one with `headlock keygen`, and give it as HEADLOCK_SIGNING_KEY or the Action's input signing-key.",
  );
}

function agentOf({ env, session, harness, model }: MergerOptions): AgentSession {
  return {
    session: session || env.HEADLOCK_AGENT_SESSION || undefined,
    harness: harness || env.HEADLOCK_AGENT_HARNESS || undefined,
    model: model || env.HEADLOCK_AGENT_MODEL || undefined,
  };
}

/** `allow` only if the pull request is merged or queued. */
export function verdictOfMerge({ outcome: { status } }: MergeResult): Verdict {
  return status === 'passed' ? 'allow' : status === 'pending' ? 'wait' : 'hold';
}

/** Merges a pull request, named by its URL or its number in the clone's repository. */
export async function merge(target: string | undefined, request: MergeRequest): Promise<MergeRun> {
  const { env, publish, wait, timeoutMs = DEFAULT_WAIT_MS, onWait } = request;
  const { reader, number } = await locateChange(target, env);
  return withMerger(reader, request, async (merger) => {
    async function attempt(): Promise<MergeRun & { decision: Decision }> {
      let judgement!: Judgement;
      const result = await landChange(merger, number, {
        publish,
        requeue: true,
        onJudged: (latest) => (judgement = latest),
      });
      if (result.action === 'none') expectValid(judgement.policy);
      // What ends a wait is the merge's own outcome.
      const results = [{ id: 'merge', ...result.outcome }];
      return { result, judgement, decision: { ...result.decision, verdict: verdictOfMerge(result), results } };
    }
    return wait ? untilSettled(attempt, { timeoutMs, onWait }) : attempt();
  });
}

/** Writes nothing where nothing was merged or queued. */
export async function saveReceipt(path: string, { receipt }: MergeResult): Promise<void> {
  if (receipt) await writeUserFile(path, envelopeText(receipt.envelope));
}
