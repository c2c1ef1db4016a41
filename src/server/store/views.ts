// What the dashboard reads of the stored pull requests.
import { type Expression, type SqlBool, sql } from 'kysely';
import type { Verdict } from '../../core/decide.ts';
import type { Outcome } from '../../core/result.ts';
import type { Instant } from '../../core/time.ts';
import { type Detail, hasKey, type Step, type Summary } from './pull-requests.ts';
import type { PullRequestKey, Store } from './tables.ts';

const MAX_STEPS = 200;

export interface Listed extends Summary {
  readonly verdict: Verdict;
  readonly at: Instant;
  /** What the writer last said of this head. */
  readonly act: Outcome | null;
}

export interface PullRequestView extends Detail, Pick<Listed, 'act'> {
  /** The newest first. */
  readonly history: readonly (Step & { readonly at: Instant })[];
}

export interface Selection {
  readonly verdict: Verdict;
  readonly repo?: string;
  readonly offset: number;
  readonly limit: number;
}

const actOf = (act: string | null): Outcome | null => JSON.parse(act ?? 'null') as Outcome | null;

/** Open, and of a repository that the forge still shows. `name` is in lower case. */
function isListed(name?: string): Expression<SqlBool> {
  const isNamed = name ? sql`lower(name) = ${name}` : sql`true`;
  return sql<SqlBool>`state = 'open'
    and repo in (select key from headlock_repositories where missing = 0 and name_taken = 0 and ${isNamed})`;
}

export async function countByVerdict(store: Store, repo?: string): Promise<Record<Verdict, number>> {
  const rows = await store
    .selectFrom('headlock_changes')
    .select(({ fn }) => ['verdict' as const, fn.countAll<number>().as('count')])
    .where(isListed(repo))
    .groupBy('verdict')
    .execute();
  return { hold: 0, wait: 0, allow: 0, ...Object.fromEntries(rows.map(({ verdict, count }) => [verdict, count])) };
}

export async function listPullRequests(store: Store, { verdict, repo, offset, limit }: Selection): Promise<Listed[]> {
  const rows = await store
    .selectFrom('headlock_changes')
    .select(['summary', 'at', 'act'])
    .where(isListed(repo))
    .where('verdict', '=', verdict)
    .orderBy('at', 'desc')
    .limit(limit)
    .offset(offset)
    .execute();
  return rows.map(({ summary, at, act }) => ({ ...(JSON.parse(summary) as Summary), verdict, at, act: actOf(act) }));
}

export async function viewPullRequest(store: Store, key: PullRequestKey): Promise<PullRequestView | null> {
  const row = await store
    .selectFrom('headlock_changes')
    .select(['detail', 'act'])
    .where(hasKey(key))
    .executeTakeFirst();
  if (!row) return null;
  const steps = await store
    .selectFrom('headlock_history')
    .select(['at', 'step'])
    .where(hasKey(key))
    .orderBy('at', 'desc')
    .limit(MAX_STEPS)
    .execute();
  const history = steps.map(({ at, step }) => ({ ...(JSON.parse(step) as Step), at }));
  return { ...(JSON.parse(row.detail) as Detail), act: actOf(row.act), history };
}
