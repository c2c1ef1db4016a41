// What reached the default branch through no pull request, and what reverted a merge.
import type { Claims, MergeFinding, Revert } from '../core/audit/finding.ts';
import { headlineOf, revertClaimsOf } from '../core/audit/messages.ts';
import { type Instant, instantOf, isAfter } from '../core/time.ts';
import type { HistoryCommit } from '../forges/history.ts';
import { type Draft, draft, type Entry, type EntryOf } from '../store/ledger/entry.ts';
import type { Entries } from '../store/ledger/ledger.ts';
import type { Archive } from './archive.ts';
import type { AuditedRepo } from './identify.ts';
import { type Mark, pushKind, revertKind } from './findings.ts';

/** A commit's date is set by its author, so one old date does not end the walk. */
const OLD_IN_A_ROW = 20;

export interface Arrival extends HistoryCommit {
  /**
   * The commit's own date. If it cannot have arrived then: its parent's date, or that of the last audit that did not
   * see it.
   */
  readonly at: Instant;
}

/** The default branch's first parents that came from `since` on and that no earlier audit saw, newest first. */
export async function walkBranch(
  { graph }: Archive,
  tip: string,
  since: Instant,
  mark: Entry<string, Mark> | null,
): Promise<Arrival[]> {
  const walked = mark?.body.walked;
  const isCovered = walked && !isAfter(walked.since, since);
  if (isCovered && walked.tip === tip) return [];
  const chain: HistoryCommit[] = [];
  let old = 0;
  for await (const commit of graph.firstParents(tip)) {
    chain.push(commit);
    old = isAfter(since, commit.committedAt) ? old + 1 : 0;
    if (old === OLD_IN_A_ROW || (isCovered && commit.parents[0] === walked.tip)) break;
  }
  let [earliest, before] = [Date.parse(since), 0];
  const arrivals = chain.toReversed().map((commit) => {
    if (mark && commit.parents[0] === walked?.tip) earliest = before = Date.parse(mark.at);
    const stated = Date.parse(commit.committedAt);
    if (stated >= earliest) before = Math.min(stated, Date.now());
    return { ...commit, at: instantOf(before) };
  });
  return arrivals.filter(({ at, parents }) => parents.length > 0 && !isAfter(since, at)).toReversed();
}

/** Not `isWhole` where a merge's landing is unknown, as the commits under it could be that merge's own. */
export async function directPushes(
  { history, reader }: Archive,
  repo: string,
  arrivals: readonly Arrival[],
  findings: Iterable<MergeFinding>,
): Promise<{ drafts: Draft[]; isWhole: boolean }> {
  const landings = new Map([...findings].map((finding) => [finding.mergeCommit, finding]));
  const drafts: Draft[] = [];
  let isWhole = true;
  let above: MergeFinding | undefined;
  for (const { sha, at, url, message, author } of arrivals) {
    above = landings.get(sha) ?? above;
    if (above && !above.onto) isWhole = false;
    else if (!above?.commits?.includes(sha) && !(await history.cameByMerge(sha))) {
      const reverts = revertClaimsOf([message], reader.site.repo);
      const body = { commit: sha, url, headline: headlineOf(message), author, reverts };
      drafts.push(draft(pushKind, { repo, key: `${repo} ${sha}`, at, body }));
    }
  }
  return { drafts: drafts.toReversed(), isWhole };
}

/** A revert may be audited before the merge that it reverts, so all that the ledger knows are matched again. */
export async function reverts(
  ledger: Entries,
  { key: repo, filedUnder }: AuditedRepo,
  findings: ReadonlyMap<number, MergeFinding>,
  defaultBranch: string,
): Promise<Draft[]> {
  const owners = new Map([...findings].flatMap(([number, { commits = [] }]) => commits.map((sha) => [sha, number])));
  const takenBack = (claims: Claims | undefined, base: string, at: Instant, body: Revert): Draft[] =>
    [...(claims?.changes ?? []), ...(claims?.commits.flatMap((sha) => owners.get(sha) ?? []) ?? [])].flatMap(
      (number) => {
        const merge = findings.get(number);
        const isEarlier = merge?.base === base && !isAfter(merge.mergedAt, at) && number !== body.byChange;
        return isEarlier ? draft(revertKind, { repo, number, key: `${repo} ${number}`, at, body }) : [];
      },
    );
  const drafts = [...findings].flatMap(([byChange, { reverts: claims, base, mergedAt, mergeCommit, url }]) =>
    takenBack(claims, base, mergedAt, { byChange, byCommit: mergeCommit, url }),
  );
  for await (const { at, body } of ledger.entries(pushKind, { repo: filedUnder }))
    drafts.push(
      ...takenBack(body.reverts, defaultBranch, at, { byChange: null, byCommit: body.commit, url: body.url }),
    );
  const known = new Set((await ledger.list(revertKind, { repo: filedUnder })).map(({ number }) => number));
  return drafts.filter(({ number }) => !known.has(number));
}

/** Each commit once, though it was found under several names. */
export async function listPushes(
  ledger: Entries,
  repo: readonly string[],
  since?: Instant,
): Promise<EntryOf<typeof pushKind>[]> {
  const pushes = await ledger.list(pushKind, { repo, since });
  return [...new Map(pushes.map((push) => [push.body.commit, push])).values()];
}
