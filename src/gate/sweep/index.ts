import { HeadlockError } from '../../core/errors.ts';
import type { Instant } from '../../core/time.ts';
import type { OpenChange } from '../../forges/forge.ts';
import { ForgeError } from '../../forges/http/error.ts';
import { repoUrl } from '../../forges/site.ts';
import { changeUrl } from '../../forges/urls.ts';
import type { LiveJudgement } from '../check/index.ts';
import { isOnlyMergeabilityUnknown, publish } from '../check/publish.ts';
import { mergeChange } from '../merge/index.ts';
import { unsettledChanges } from '../merge/attempts.ts';
import type { MergeResult, Merger } from '../merge/merger.ts';
import { grantsInForce, leaveUnmerged } from '../merge/permission.ts';
import { disqualification } from '../merge/queue.ts';
import { judgeOpenChanges } from './open.ts';

export interface SweepOptions {
  /** Set the gate's status on each head where it has changed. */
  readonly publish?: boolean;
  readonly onProgress?: (text: string) => void;
}

/** A change that could not be judged or acted on. The rest of the sweep goes on without it. */
export interface SweepFailure {
  /** Null if the list of changes broke off. */
  readonly number: number | null;
  readonly url: string;
  readonly message: string;
  readonly next: string;
  readonly retryAt: Instant | null;
}

export interface Sweep {
  readonly repo: string;
  /** By number. */
  readonly changes: readonly MergeResult[];
  readonly failures: readonly SweepFailure[];
}

/** A batched judgement only picks changes. Each one that may need a write is then read afresh, by `mergeChange`. */
type Triage = MergeResult | 'revoke' | 'merge';

/** Judges every open change, settles what earlier runs left open, revokes, and then merges, oldest first. */
export async function sweepRepository(merger: Merger, options: SweepOptions = {}): Promise<Sweep> {
  const { site } = merger.reader;
  const failures: SweepFailure[] = [];
  const noting =
    (number: number | null) =>
    (error: unknown): void => {
      if (!(error instanceof HeadlockError)) throw error;
      const url = number === null ? repoUrl(site) : changeUrl(site, number);
      const retryAt = (error instanceof ForgeError && error.retryAt) || null;
      failures.push({ number, url, message: error.message, next: error.next, retryAt });
    };

  const triaged = new Map<number, Triage>();
  const id = await triageAll(merger, options, triaged, noting).catch((error: unknown) => {
    if (triaged.size === 0) throw error;
    noting(null)(error);
    return undefined;
  });
  const picked = (kind: Triage): number[] =>
    [...triaged.keys()].filter((number) => triaged.get(number) === kind).toSorted((a, b) => a - b);
  const revoked = picked('revoke');
  const due = new Set([...revoked, ...(await unsettledChanges(merger.ledger, site, id)), ...picked('merge')]);

  for (const number of due) {
    options.onProgress?.(`Acting on change ${number}`);
    triaged.delete(number);
    await mergeChange(merger, number, { publish: options.publish, queued: revoked.includes(number) }).then(
      (result) => triaged.set(number, result),
      noting(number),
    );
  }
  const changes = [...triaged.values()].filter((result) => typeof result !== 'string');
  return {
    repo: site.repo,
    changes: changes.toSorted((a, b) => a.decision.change.number - b.decision.change.number),
    failures,
  };
}

/** Gives the repository's id, if any pull request was read. */
async function triageAll(
  merger: Merger,
  options: SweepOptions,
  triaged: Map<number, Triage>,
  noting: (number: number) => (error: unknown) => void,
): Promise<string | undefined> {
  let id: string | undefined;
  await judgeOpenChanges(merger.reader, merger.env, async (open, judging) => {
    await judging
      .then((judgement) => {
        id = judgement.decision.change.repoId;
        return triage(merger, open, judgement, options);
      })
      .then((result) => triaged.set(open.number, result), noting(open.number));
    options.onProgress?.(`Judged ${triaged.size} changes`);
  });
  return id;
}

async function triage(
  merger: Merger,
  open: OpenChange,
  judgement: LiveJudgement,
  options: SweepOptions,
): Promise<Triage> {
  if (open.queued && merger.writer && disqualification(judgement)) return 'revoke';
  if (grantsInForce(judgement).length > 0) return 'merge';
  // The batched read has started the forge's computation, so a fresh read will likely find its result.
  const { policy, decision } = judgement;
  if (policy.mode === 'enforce' && policy.grants.length > 0 && isOnlyMergeabilityUnknown(decision)) return 'merge';
  if (options.publish) await publish(merger.reader, judgement, { env: merger.env });
  return { ...(await leaveUnmerged(merger.ledger, judgement)), decision };
}
