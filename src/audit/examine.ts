// One merge: its evidence, and the finding on it.
import type { Cause, MergeFinding } from '../core/audit/finding.ts';
import { doubted, type Judged, undecidable } from '../core/audit/judge.ts';
import { revertClaimsOf, trailersOf } from '../core/audit/messages.ts';
import type { Evidence } from '../core/evidence/evidence.ts';
import type { Part, Unobserved } from '../core/evidence/part.ts';
import type { Policy } from '../core/policy/policy.ts';
import { observe, valueOf } from '../forges/collecting.ts';
import type { DefaultBranch, Merge, MergedChange, MergedReading } from '../forges/history.ts';
import { withCapabilities } from '../forges/table.ts';
import { loadPolicy } from '../gate/policy/load.ts';
import type { Archive, Opened } from './archive.ts';
import type { Stored } from './findings.ts';
import type { WriterRecords } from './receipts.ts';
import { demandsOf, failedReads, judgeStored, partsFor, suffices } from './stored.ts';

export interface Examiner {
  readonly archive: Archive;
  readonly defaultBranch: DefaultBranch;
  readonly writerRecords: WriterRecords;
  /** A policy to backtest, whose evidence is to be kept. */
  readonly trial?: Policy;
}

export interface Examined {
  readonly finding: MergeFinding;
  readonly stored: Stored | null;
  readonly failures: readonly Unobserved[];
}

const DIFFERS = 'What landed is not the diff of the head that was judged.';
const BYPASSED = 'The policy was enforced, and this merge did not go through the writer.';
const NO_HEAD = 'No head that the forge still shows has the diff that landed, so what was merged cannot be judged.';

export async function examine(examiner: Examiner, merge: Merge, change: Part<MergedChange>): Promise<Examined> {
  const { archive, defaultBranch, writerRecords, trial } = examiner;
  const attempt = await observe(async () => archive.open(merge, valueOf(change), defaultBranch));
  if (!attempt.observed) {
    const judged = undecidable(doubted('unread', `Could not read the pull request: ${attempt.reason}.`));
    return { finding: { ...bareFinding(merge, judged), incomplete: true }, stored: null, failures: [attempt] };
  }
  const opened = attempt.value;
  const { reading, landing } = opened;
  const { receipt, isBypassed } = await writerRecords(merge, reading?.change.head ?? null);
  const policy = receipt ? await loadPolicy(receipt.saved.policy) : opened.policy;
  // Without a reading, only a receipt names the head. The writer pinned the merge to that head, so it is what landed.
  const intact = await observe(async () => !reading || reading.hasLandedIntact(valueOf(landing)));
  const doubt = doubtOf(intact);

  const keep = (evidence: Evidence, asOf: string | null, under: Policy): Stored => ({
    evidence,
    asOf,
    doubt,
    collected: demandsOf(under, evidence),
  });
  const fromForge = async (source: MergedReading, under: Policy): Promise<Stored> =>
    keep(await archive.collect(source, under), source.asOf, under);
  const own = receipt
    ? keep(withCapabilities(receipt.saved.evidence), null, policy)
    : reading && (await fromForge(reading, policy));
  const stored = own && reading && trial && !suffices(trial, own) ? await fromForge(reading, trial) : own;

  const judged = own ? judgeStored(policy, own) : undecidable(doubted('head-unknown', NO_HEAD));
  const failures = failedReads([landing, intact, policy.source, own?.asOf && partsFor(policy, own)]);
  const mayChange = failures.length > 0 || judged.causes.some(({ cause }) => cause === 'access-unknown');
  const { origin, commit, sha256 } = policy.identity;
  const finding: MergeFinding = {
    ...bareFinding(merge, judged),
    ...tracesOf(opened, archive.reader.site.repo),
    alarms: [
      ...(doubt?.cause === 'landed-differs' ? [{ alarm: 'landed-differs', message: DIFFERS }] : []),
      ...(isBypassed && policy.mode === 'enforce' ? [{ alarm: 'around-writer', message: BYPASSED }] : []),
    ],
    ...(reading && !reading.change.fork && { headBranch: reading.change.headBranch }),
    defaultBranch: defaultBranch.name,
    head: own?.evidence.change.head ?? null,
    evidence: receipt ? 'receipt' : 'forge',
    ...(receipt?.tested && { testedAs: receipt.tested.commit }),
    policy: { origin, commit, sha256 },
    ...(mayChange && judged.finding !== 'clean' && { incomplete: true }),
  };
  return { finding, stored, failures: [...failures, ...failedReads(stored?.asOf && stored.evidence)] };
}

function doubtOf(intact: Part<boolean>): Cause | null {
  if (!intact.observed) return doubted('unread', `Could not read what landed: ${intact.reason}.`);
  return intact.value ? null : doubted('landed-differs', DIFFERS);
}

function bareFinding(merge: Merge, judged: Judged): MergeFinding {
  const { number: _, ...listed } = merge;
  return { ...judged, alarms: [], ...listed, head: null, trailers: [], evidence: 'forge', policy: null };
}

/** The facts used for attribution, and to find reverts and direct pushes. */
function tracesOf({ description, commits, landing }: Opened, repo: string): Partial<MergeFinding> {
  const all = [...(commits.observed ? commits.value : []), ...(landing.observed ? landing.value.commits : [])];
  const [shas, messages] = [all.map(({ sha }) => sha), all.map(({ message }) => message)];
  return {
    trailers: trailersOf(messages),
    commits: [...new Set(shas)],
    reverts: revertClaimsOf([description, ...messages], repo, shas),
    ...(landing.observed && { onto: landing.value.onto }),
  };
}
