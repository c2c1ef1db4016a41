// Another policy, on the evidence that the ledger holds. It records nothing.
import type { Finding } from '../core/audit/finding.ts';
import { doubted, isGranted, type Judged, undecidable } from '../core/audit/judge.ts';
import type { Policy } from '../core/policy/policy.ts';
import { listOf } from '../core/text/phrases.ts';
import type { Instant } from '../core/time.ts';
import type { Entries } from '../store/ledger/ledger.ts';
import { evidenceKind } from './findings.ts';
import { judgeStored, pastOf, suffices, unmetDemands } from './stored.ts';

export interface BacktestResult extends Judged {
  /** Whether it is clean, and a grant of the policy covers it. */
  readonly unattended: boolean;
}

export interface Backtest {
  readonly policy: { readonly path: string; readonly sha256: string | null; readonly grants: number };
  readonly flips: readonly {
    readonly repo: string;
    readonly number: number;
    readonly from: Finding;
    readonly to: Finding;
  }[];
  readonly unattended: number;
  /** Of all merges, the unknown ones too. Null if there are none. */
  readonly unattendedShare: number | null;
}

/** By the merge's number. A merge of which no evidence is stored is absent. */
export async function tryPolicy(
  ledger: Entries,
  policy: Policy,
  repo: readonly string[],
  since: Instant,
): Promise<Map<number | null, BacktestResult>> {
  const trials = new Map<number | null, BacktestResult>();
  const served = new Set<number | null>();
  for await (const { number, body } of ledger.entries(evidenceKind, { repo, since })) {
    // The last reading that is enough for this policy counts, or else the last of all.
    if (suffices(policy, body)) served.add(number);
    else if (served.has(number)) continue;
    const unmet = unmetDemands(policy, body);
    const judged =
      unmet.length > 0
        ? undecidable(doubted('unread', `The stored evidence lacks ${listOf(unmet)}.`))
        : judgeStored(policy, body);
    trials.set(number, { ...judged, unattended: judged.finding === 'clean' && isGranted(policy, pastOf(body)) });
  }
  return trials;
}
