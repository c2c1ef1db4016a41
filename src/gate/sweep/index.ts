import { HeadlockError } from '../../core/errors.ts';
import type { Outcome } from '../../core/result.ts';
import type { Instant } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import { readCredential } from '../../forges/credentials.ts';
import { ForgeError } from '../../forges/http/error.ts';
import { fetchRepoInfo } from '../../forges/index.ts';
import { repoUrl } from '../../forges/site.ts';
import { changeUrl } from '../../forges/urls.ts';
import { unsettledChanges } from '../merge/attempts.ts';
import { mergeChange } from '../merge/index.ts';
import { advanceLandings } from '../merge/land.ts';
import type { MergeResult, Merger } from '../merge/merger.ts';
import { INTENT, OUTCOME } from '../merge/records.ts';
import type { SweepMemory } from './memory.ts';
import { pickPullRequests, type SweepOptions } from './pick.ts';

/** A pull request that could not be judged or acted on. The rest of the sweep goes on without it. */
export interface SweepFailure {
  /** Null if it is about no single pull request, as when the list broke off. */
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

/** Judges every open pull request, revokes, settles what earlier runs left open, and merges by priority, then age. */
export async function sweepRepository(
  merger: Merger,
  options: SweepOptions = {},
  memory?: SweepMemory,
): Promise<Sweep> {
  const { site } = merger.reader;
  const { publish } = options;
  const failures: SweepFailure[] = [];
  function onFailure(number: number | null, error: unknown): void {
    if (!(error instanceof HeadlockError)) throw error;
    const url = number === null ? repoUrl(site) : changeUrl(site, number);
    const retryAt = (error instanceof ForgeError && error.retryAt) || null;
    failures.push({ number, url, message: error.message, next: error.next, retryAt });
  }

  const { repoId, left, toRevoke, toMerge } = await pickPullRequests(merger, { ...options, memory, onFailure });
  const due = new Set([
    ...toRevoke.toSorted((a, b) => a - b),
    ...(await fetchUnsettled(merger, repoId)),
    ...toMerge.toSorted((a, b) => b.priority - a.priority || a.number - b.number).map(({ number }) => number),
  ]);

  const acted: MergeResult[] = [];
  for (const number of due) {
    options.onProgress?.(`Acting on pull request ${number}`);
    await mergeChange(merger, number, { publish, queued: toRevoke.includes(number) }).then(
      (result) => acted.push(result),
      (error: unknown) => onFailure(number, error),
    );
  }
  const onAlarm = ({ message, next }: Outcome): void =>
    void failures.push({ number: null, url: repoUrl(site), message, next: next ?? '', retryAt: null });
  await advanceLandings(merger, acted, { publish, onAlarm }).then(
    (results) => acted.push(...results),
    (error: unknown) => onFailure(null, error),
  );

  const results = [...left.filter((result) => !due.has(numberOf(result))), ...acted];
  const latest = new Map(results.map((result) => [numberOf(result), result]));
  return { repo: site.repo, changes: [...latest.values()].toSorted((a, b) => numberOf(a) - numberOf(b)), failures };
}

/** Where no open pull request gave the repository's id, the forge is asked: the name may be new, or once another's. */
async function fetchUnsettled({ reader: { site }, ledger, env }: Merger, repoId?: string): Promise<number[]> {
  if (repoId) return unsettledChanges(ledger, site, repoId);
  if ((await ledger.count(INTENT, {})) === (await ledger.count(OUTCOME, {}))) return [];
  const info = await observe(async () => fetchRepoInfo({ site, env, credential: await readCredential(site, env) }));
  return unsettledChanges(ledger, site, info.observed ? info.value.id : undefined);
}

function numberOf({ decision }: MergeResult): number {
  return decision.change.number;
}
