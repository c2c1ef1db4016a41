// What the summary stores of each entry and merge, and the counts that follow from that.
import { sql } from 'kysely';
import { RECEIPT } from '../../gate/merge/records.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import type { Filter } from '../../store/ledger/read.ts';
import { periodOf, shortCommit } from '../agents/clues.ts';
import type { KnownMerge } from '../agents/merges.ts';
import { recordKind } from '../agents/records.ts';
import { findingKind, revertKind } from '../findings.ts';
import type { Stranded } from '../stranded.ts';
import { accountAt, ANY, DAY_MS, type Profiles, type SummaryDatabase, type SummaryTables } from './tables.ts';

export type Clue = SummaryTables['headlock_summary_clues'];
export type MergeRow = SummaryTables['headlock_summary_merges'];

const BATCH_ROWS = 500;

export async function cluesIn(ledger: Entries, filter: Filter): Promise<Clue[]> {
  const clues: Clue[] = [];
  for await (const entry of ledger.entries([findingKind, recordKind, revertKind, RECEIPT], filter)) {
    const { seq, kind, number } = entry;
    const isLooseRecord = entry.kind === 'record' && number === null;
    const commit = entry.kind === 'finding' ? entry.body.mergeCommit : isLooseRecord ? entry.body.commit : null;
    const time = entry.kind === 'finding' ? entry.body.mergedAt : isLooseRecord && !commit ? entry.at : null;
    clues.push({ seq, kind, number, sha: commit ? shortCommit(commit) : null, period: time ? periodOf(time) : null });
  }
  return clues;
}

export function rowOf({ merge, home, seq, commit, finding, revertedBy }: KnownMerge, stranded: Stranded): MergeRow {
  const { number, mergedAt, outcome, attribution } = merge;
  const body = finding?.body;
  const alarms = [...(body?.alarms ?? []), ...(stranded.get(`${home} ${number}`) ?? [])];
  const agents = attribution.agent ? [attribution.agent] : attribution.suspects;
  const agent: Profiles['agent'] = { outcome, by: attribution.by, agents, isAudited: body !== undefined };
  const audit: Profiles['audit'] | undefined = body && {
    finding: body.finding,
    causes: [...new Set(body.causes.map(({ cause }) => cause))],
    alarms: [...new Set(alarms.map(({ alarm }) => alarm))],
    isReverted: revertedBy !== null,
    evidence: body.evidence,
  };
  const [author = null, merger = null] = new Set(merge.accounts.map((login) => accountAt(body?.url ?? '', login)));
  const isNoted = audit && (audit.causes.length > 0 || audit.alarms.length > 0 || audit.isReverted);
  return {
    seq,
    number,
    sha: commit ? shortCommit(commit) : null,
    at: Date.parse(mergedAt),
    home,
    author,
    merger,
    agent: JSON.stringify(agent),
    audit: audit ? JSON.stringify(audit) : null,
    noted: isNoted ? JSON.stringify({ attribution, alarms, revertedBy }) : null,
  };
}

export async function storeRows(
  db: SummaryDatabase,
  clues: readonly Clue[],
  merges: readonly MergeRow[],
): Promise<void> {
  for (let start = 0; start < clues.length; start += BATCH_ROWS)
    await db
      .insertInto('headlock_summary_clues')
      .values(clues.slice(start, start + BATCH_ROWS))
      .execute();
  for (let start = 0; start < merges.length; start += BATCH_ROWS)
    await db
      .insertInto('headlock_summary_merges')
      .values(merges.slice(start, start + BATCH_ROWS))
      .execute();
}

/** Counts one day's merges again, or all. Each is counted for its accounts and for any, in its home and in any. */
export async function recount(db: SummaryDatabase, day?: number): Promise<void> {
  const isDue = day === undefined ? sql`1 = 1` : sql`at >= ${day * DAY_MS} and at < ${(day + 1) * DAY_MS}`;
  if (day !== undefined) await db.deleteFrom('headlock_summary_counts').where('day', '=', day).execute();
  const any = sql.lit(ANY);
  const dayOf = sql`at / ${sql.lit(DAY_MS)}`;
  await sql`
    with due as (select ${dayOf} as day, * from headlock_summary_merges where ${isDue}),
    by_account as (
      select ${any} as account, home, day, agent, at, seq from due
      union all select author, home, day, agent, at, seq from due where author is not null
      union all select merger, home, day, agent, at, seq from due where merger is not null),
    by_home as (
      select account, home, day, agent, count(*) as merges, min(at) as first_at, max(at) as last_at, max(seq) as last_seq
      from by_account group by account, home, day, agent)
    insert into headlock_summary_counts (topic, account, home, day, profile, merges, first_at, last_at, last_seq)
    select 'agent', account, home, day, agent, merges, first_at, last_at, last_seq from by_home
    union all
    select 'agent', account, ${any}, day, agent, sum(merges), min(first_at), max(last_at), max(last_seq)
    from by_home group by account, day, agent
    union all
    select 'audit', ${any}, ${any}, day, audit, count(*), min(at), max(at), max(seq)
    from due where audit is not null group by day, audit`.execute(db);
}
