// Brings the ledger up to date with one repository. Each batch is stored at once, so a run that dies loses no more.
import { isDeepStrictEqual } from 'node:util';
import type { MergeFinding } from '../core/audit/finding.ts';
import { sha256 } from '../core/digest.ts';
import { HeadlockError } from '../core/errors.ts';
import type { Policy } from '../core/policy/policy.ts';
import { type Instant, isAfter, latest } from '../core/time.ts';
import type { Merge } from '../forges/history.ts';
import { ForgeError } from '../forges/http/error.ts';
import { type Draft, draft, fitsIn, MAX_BODY_MEGABYTES } from '../store/ledger/entry.ts';
import type { Entries } from '../store/ledger/ledger.ts';
import { type Archive, oldestFirst } from './archive.ts';
import { examineAll } from './batches.ts';
import type { Examiner } from './examine.ts';
import { evidenceKind, type FindingEntry, findingKind, listFindings, type Mark, markKind } from './findings.ts';
import type { AuditedRepo } from './identify.ts';
import { type RateLimitWait, waitingOutRateLimits, RESUME } from './rate-limit-wait.ts';
import { directPushes, listPushes, reverts, walkBranch } from './pushes.ts';
import { writerRecords } from './receipts.ts';
import { suffices } from './stored.ts';

/** After so many new merges that could not be read at all, the forge is taken to be down. */
const MOST_UNREAD_IN_A_ROW = 25;

export interface UpdateOptions extends RateLimitWait {
  readonly since: Instant;
  readonly trial?: Policy;
  readonly onProgress?: (progress: { repo: string; done: number; total: number }) => void;
}

interface Known {
  readonly findings: Map<number, MergeFinding>;
  /** The ledger position of each merge's last finding. */
  readonly seqs: Map<number, number>;
}

/** Returns the repository's findings if it added none, so that the report need not read them again. */
export async function updateRepository(
  ledger: Entries,
  archive: Archive,
  audited: AuditedRepo,
  options: UpdateOptions,
): Promise<FindingEntry[] | undefined> {
  const { since, trial } = options;
  const { key: repo, filedUnder } = audited;
  const mark = await ledger.last(markKind, { repo: filedUnder });
  const covered = mark && !isAfter(mark.body.since, since) ? mark.body : null;
  // What lies between the last audit and this one's start is read too, so that the record has no hole.
  const from = covered?.since ?? since;
  const { defaultBranch, merges, newest } = await archive.list(() => covered?.listedTo ?? since);

  const known: Known = { findings: new Map(), seqs: new Map() };
  const entries = await listFindings(ledger, filedUnder);
  for (const { number, seq, body } of entries) {
    known.findings.set(number, body);
    known.seqs.set(number, seq);
    archive.mergeCommits.add(body.mergeCommit);
  }
  const fresh = merges.filter(({ number, mergedAt }) => !known.findings.has(number) && !isAfter(from, mergedAt));
  const again = await worthRereading(ledger, filedUnder, known, options);

  // The walk comes first, as it brings the commits that most merges need. Its failure does not fail any of them.
  const walk = waitingOutRateLimits(() => walkBranch(archive, defaultBranch.tip, from, mark), options);
  await walk.catch((error: unknown) => (error instanceof ForgeError ? null : Promise.reject(error)));
  const examiner = { archive, defaultBranch, trial, writerRecords: await writerRecords(ledger, audited) };
  await record(ledger, audited, examiner, [...fresh, ...again], known, options);

  const arrivals = await walk;
  const pushes = await waitingOutRateLimits(
    () => directPushes(archive, repo, arrivals, known.findings.values()),
    options,
  );
  const released = new Set((await listPushes(ledger, filedUnder.slice(1))).map(({ body }) => `${repo} ${body.commit}`));
  await ledger.appendAll(pushes.drafts.filter(({ key }) => !released.has(key ?? '')));
  await ledger.appendAll(await reverts(ledger, audited, known.findings, defaultBranch.name));
  const body: Mark = {
    since: from,
    listedTo: latest([newest, covered?.listedTo]) ?? since,
    walked: pushes.isWhole ? { since: from, tip: defaultBranch.tip } : (mark?.body.walked ?? null),
  };
  if (!isDeepStrictEqual(body, mark?.body)) await ledger.append(markKind, { repo, body });
  const isUnchanged = fresh.length === 0 && entries.every((entry) => known.findings.get(entry.number) === entry.body);
  return isUnchanged ? entries : undefined;
}

/** The merges that a failed read left incomplete, and those whose stored evidence is not enough for the backtest. */
async function worthRereading(
  ledger: Entries,
  repo: readonly string[],
  { findings }: Known,
  { since, trial }: UpdateOptions,
): Promise<Merge[]> {
  const wanting = new Map<number | null, boolean>();
  if (trial)
    for await (const { number, body } of ledger.entries(evidenceKind, { repo, since }))
      wanting.set(number, (wanting.get(number) ?? true) && !suffices(trial, body));
  return [...findings]
    .filter(([number, { incomplete, mergedAt }]) => (incomplete || wanting.get(number)) && !isAfter(since, mergedAt))
    .map(([number, { url, title, author, base, mergedAt, mergedBy, mergeCommit }]) => {
      return { number, url, title, author, base, mergedAt, mergedBy, mergeCommit };
    })
    .sort(oldestFirst);
}

async function record(
  ledger: Entries,
  { key: repo, url }: AuditedRepo,
  examiner: Examiner,
  merges: readonly Merge[],
  { findings, seqs }: Known,
  options: UpdateOptions,
): Promise<void> {
  let [done, unread] = [0, 0];
  options.onProgress?.({ repo: url, done, total: merges.length });
  for await (const batch of examineAll(examiner, merges, options)) {
    const drafts: Draft[] = [];
    for (const { number, finding, stored } of batch) {
      const earlier = findings.get(number);
      const fields = { repo, number, at: finding.mergedAt };
      unread = finding.policy || earlier ? 0 : unread + 1;
      // Keys keep two audits that run at once from recording anything twice.
      if (!earlier || supersedes(finding, earlier)) {
        drafts.push(
          draft(findingKind, { ...fields, key: `${repo} ${number} ${seqs.get(number) ?? 0}`, body: finding }),
        );
        findings.set(number, finding);
      }
      // The finding is kept without its evidence, and a backtest then calls the merge unknown.
      if (stored && fitsIn(MAX_BODY_MEGABYTES, JSON.stringify(stored)))
        drafts.push(draft(evidenceKind, { ...fields, key: sha256(JSON.stringify([repo, stored])), body: stored }));
    }
    await ledger.appendAll(drafts);
    options.onProgress?.({ repo: url, done: (done += batch.length), total: merges.length });
    if (unread >= MOST_UNREAD_IN_A_ROW) {
      throw new HeadlockError(
        `The audit stopped after ${unread} merges that could not be read. ${batch.at(-1)?.finding.causes[0]?.message}`,
        RESUME,
      );
    }
  }
}

/**
 * A complete finding stays, a failed read never replaces a proven breach, and a reworded failure is not a new finding.
 */
function supersedes(later: MergeFinding, earlier: MergeFinding): boolean {
  if (!earlier.incomplete) return false;
  if (earlier.finding === 'premature' && later.finding !== 'premature') return false;
  const gist = ({ finding, causes, onto, incomplete }: MergeFinding): unknown => [
    [finding, onto, incomplete],
    causes.map(({ cause, rule }) => [cause, rule]),
  ];
  return (!later.incomplete || later.policy !== null) && !isDeepStrictEqual(gist(later), gist(earlier));
}
