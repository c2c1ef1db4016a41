// Reads the summary: whole days from their stored counts, and partial days from their merges.
import { sql } from 'kysely';
import { ANY, DAY_MS, type Profiles, type SummaryDatabase } from './tables.ts';

export interface Scope {
  /** As `accountAt` gives it. Default: any. */
  readonly account?: string;
  /** Default: any. */
  readonly home?: string;
  /** From this time on, and before that, in milliseconds. */
  readonly from: number;
  readonly until: number;
  /** Count each day separately. */
  readonly byDay?: boolean;
}

/** Identical merges. One profile may appear in several groups. */
export interface MergeCount<Profile> {
  readonly profile: Profile;
  readonly merges: number;
  readonly firstAt: number;
  readonly lastAt: number;
  /** To order groups whose last merges share a time. */
  readonly lastSeq: number;
}

/** The group that merged last comes last. */
export async function countMerges<Topic extends keyof Profiles>(
  db: SummaryDatabase,
  topic: Topic,
  { account = ANY, home = ANY, from, until, byDay }: Scope,
): Promise<MergeCount<Profiles[Topic]>[]> {
  if (from >= until) return [];
  const [firstDay, lastDay] = [Math.trunc(from / DAY_MS), Math.trunc(until / DAY_MS)];
  const counts = sql`headlock_summary_counts where topic = ${topic} and account = ${account} and home = ${home}`;
  const isCut = sql`(first_at < ${from} and last_at >= ${from}) or (first_at < ${until} and last_at >= ${until})`;
  const { rows: cut } = await sql<{ day: number }>`
    select distinct day from ${counts} and day in (${firstDay}, ${lastDay}) and (${isCut})`.execute(db);

  const profile = sql.ref(topic);
  const wholeDays = sql`
    select profile, cast(sum(merges) as bigint) as merges,
      min(first_at) as "firstAt", max(last_at) as "lastAt", max(last_seq) as "lastSeq"
    from ${counts} and day between ${firstDay} and ${lastDay} and first_at >= ${from} and last_at < ${until}
      and day not in (${sql.join([-1, ...cut.map(({ day }) => day)])})
    group by profile ${byDay ? sql`, day` : sql``}`;
  const cutDays = cut.map(
    ({ day }) => sql`
    select ${profile}, count(*), min(at), max(at), max(seq) from headlock_summary_merges
    where at >= ${Math.max(from, day * DAY_MS)} and at < ${Math.min(until, (day + 1) * DAY_MS)} and ${profile} is not null
      ${account === ANY ? sql`` : sql`and ${account} in (author, merger)`} ${home === ANY ? sql`` : sql`and home = ${home}`}
    group by ${profile}`,
  );
  const { rows } = await sql<MergeCount<string>>`${sql.join([wholeDays, ...cutDays], sql` union all `)}`.execute(db);
  return rows.map((row) => ({ ...row, profile: JSON.parse(row.profile) as Profiles[Topic] })).sort(byLastMerge);
}

export function byLastMerge(a: MergeCount<unknown>, b: MergeCount<unknown>): number {
  return a.lastAt - b.lastAt || a.lastSeq - b.lastSeq;
}
