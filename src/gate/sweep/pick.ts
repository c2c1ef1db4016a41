// The first half of `headlock sweep`: it judges the open pull requests, and picks those that the writer must act on.
import type { OpenChange } from '../../forges/forge.ts';
import { repoUrl } from '../../forges/site.ts';
import type { LiveJudgement } from '../check/index.ts';
import { publish } from '../check/publish.ts';
import type { MergeResult, Merger } from '../merge/merger.ts';
import { grantsInForce, leaveUnmerged } from '../merge/permission.ts';
import type { SweepMemory } from './memory.ts';
import { judgeOpenChanges } from './open.ts';
import { lastReadOf, pullsToRead } from './plan.ts';
import { triage } from './triage.ts';

const REREAD_MS = 30 * 60_000;

export interface SweepOptions {
  /** Set the gate's status on each head where it has changed. */
  readonly publish?: boolean;
  readonly onProgress?: (text: string) => void;
}

interface PickOptions extends SweepOptions {
  /** Without it, every pull request is read. */
  readonly memory?: SweepMemory;
  readonly onFailure: (number: number | null, error: unknown) => void;
}

export interface Picks {
  /** Known if the repository has an open pull request. */
  repoId?: string;
  /** The results for those that are left alone. */
  readonly left: MergeResult[];
  readonly toRevoke: number[];
  readonly toMerge: { readonly number: number; readonly priority: number }[];
}

export async function pickPullRequests(merger: Merger, options: PickOptions): Promise<Picks> {
  const { reader, env, ledger, writer } = merger;
  const { memory, onFailure, onProgress } = options;
  const now = Date.now();
  const listed = await reader.listOpen({ withSummaries: memory !== undefined });
  const due = pullsToRead(listed, (number) => memory?.get(number), {
    now,
    rereadMs: REREAD_MS,
    repo: repoUrl(reader.site),
    publishes: options.publish === true,
    isBudgetLow: reader.isBudgetLow?.() === true,
  });
  const pulls = new Map(listed.map((pull) => [pull.number, pull]));
  for (const number of memory?.keys() ?? []) if (!pulls.has(number)) memory?.delete(number);
  const left = listed.flatMap((pull) => (due.includes(pull) ? [] : (memory?.get(pull.number)?.result ?? [])));
  const picks: Picks = { repoId: left[0]?.decision.change.repoId, left, toRevoke: [], toMerge: [] };
  const pickedCount = (): number => left.length + picks.toRevoke.length + picks.toMerge.length;

  async function pick(open: OpenChange, judgement: LiveJudgement): Promise<void> {
    const [{ number }, { decision }] = [open, judgement];
    picks.repoId = decision.change.repoId;
    memory?.delete(number);
    const next = triage(open, judgement, { canWrite: writer !== null });
    if (next === 'revoke') picks.toRevoke.push(number);
    if (next === 'merge') picks.toMerge.push({ number, priority: grantsInForce(judgement)[0]?.priority ?? 0 });
    if (next !== 'leave') return;
    if (options.publish) await publish(reader, judgement, { env });
    const result = { ...(await leaveUnmerged(ledger, judgement)), decision };
    left.push(result);
    memory?.set(number, { ...lastReadOf(pulls.get(number), judgement, next, now), result });
  }

  await judgeOpenChanges(reader, env, due, async (open, judging) => {
    await judging.then((judgement) => pick(open, judgement)).catch((error: unknown) => onFailure(open.number, error));
    onProgress?.(`Judged ${pickedCount()} pull requests`);
  }).catch((error: unknown) => {
    if (pickedCount() === 0) throw error;
    onFailure(null, error);
  });
  return picks;
}
