// The server's own tables. They are outside the ledger's chain: a sweep rebuilds all of them but the history.
import { type Generated, type Kysely, sql } from 'kysely';
import type { Verdict } from '../../core/decide.ts';
import { HeadlockError } from '../../core/errors.ts';
import type { Change, ForgeName } from '../../core/evidence/evidence.ts';
import type { Instant } from '../../core/time.ts';
import type { Backend } from '../../store/ledger/backend.ts';

export interface PullRequestKey {
  readonly forge: ForgeName;
  /** The repository's key. In a row of release 0.1 it is the name, until that has been looked up. */
  readonly repo: string;
  readonly number: number;
}

export type Flag = 0 | 1;

/** Others' text is stored only inside JSON, which escapes what PostgreSQL cannot hold. */
export interface Tables {
  headlock_serve: { format: number; url: string | null; probed_at: Instant | null };
  headlock_deliveries: { id: string; at: Instant };
  /** Commits that an event named before any pull request was known to have them as its head. */
  headlock_strays: { head: string; at: Instant };
  headlock_changes: PullRequestKey & {
    head: string;
    state: Change['state'];
    verdict: Verdict;
    status: string;
    digest: string;
    at: Instant;
    summary: string;
    detail: string;
    act: string | null;
    /** The head may show a green status. It is set before one is written, and cleared after one is replaced. */
    green: Generated<Flag>;
    /** The name of the status for its base alone, where the base requires one. */
    bound_status: string | null;
  };
  headlock_history: PullRequestKey & { at: Instant; step: string };
  /** One row for each pull request in a merge group's commit. */
  headlock_groups: {
    repo: string;
    head: string;
    number: number;
    base: string;
    /** As in `headlock_changes`. */
    green: Generated<Flag>;
    bound_status: string | null;
    at: Instant;
  };
  headlock_repositories: {
    key: string;
    forge: ForgeName;
    base_url: string;
    id: string;
    name: string;
    default_branch: string | null;
    /** Another repository has had this name since. */
    name_taken: Generated<Flag>;
    /** The forge answers 404: it is deleted, or the credential has lost access. */
    missing: Generated<Flag>;
    /** What an event said of the whole repository, until a sweep has checked it. */
    announced: 'changed' | 'deleted' | null;
    read_at: Instant | null;
    swept_at: Instant | null;
    /** When the periodic sweep is due. Null once an event has called for a full one. */
    next_sweep_at: Instant | null;
    last_reads: string | null;
    failing_since: Instant | null;
    error: string | null;
    error_at: Instant | null;
  };
  headlock_writers: { base_url: string; checked_at: Instant; error: string | null };
}

export type Store = Kysely<Tables>;

const PULL_REQUEST_KEY = 'forge text not null, repo text not null, number integer not null';

/** The statements that lead to each format from the one before. */
const MIGRATIONS = [
  [
    'create table headlock_serve (format integer primary key)',
    'insert into headlock_serve values (0)',
    'create table headlock_deliveries (id text primary key, at text not null)',
    'create table headlock_strays (head text primary key, at text not null)',
    `create table headlock_changes (${PULL_REQUEST_KEY}, head text not null, state text not null,
      verdict text not null, status text not null, digest text not null, at text not null, summary text not null,
      detail text not null, act text, primary key (forge, repo, number))`,
    `create table headlock_history (${PULL_REQUEST_KEY}, at text not null, step text not null)`,
    'create index headlock_deliveries_at on headlock_deliveries (at)',
    'create index headlock_changes_head on headlock_changes (head)',
    'create index headlock_changes_verdict on headlock_changes (state, verdict, at)',
    'create index headlock_history_change on headlock_history (forge, repo, number, at)',
    'create index headlock_history_at on headlock_history (at)',
  ],
  [
    'alter table headlock_serve add column url text',
    'alter table headlock_serve add column probed_at text',
    'alter table headlock_changes add column green integer not null default 0',
    'alter table headlock_changes add column bound_status text',
    "update headlock_changes set green = 1 where verdict = 'allow'",
    `create table headlock_repositories (key text primary key, forge text not null, base_url text not null,
      id text not null, name text not null, default_branch text, name_taken integer not null default 0,
      missing integer not null default 0, announced text, read_at text, swept_at text, failing_since text,
      error text, error_at text, next_sweep_at text, last_reads text)`,
    `create table headlock_groups (repo text not null, head text not null, number integer not null, base text not null,
      green integer not null default 0, bound_status text, at text not null, primary key (repo, head, number))`,
    'create table headlock_writers (base_url text primary key, checked_at text not null, error text)',
  ],
];

export async function createTables(backend: Backend): Promise<Store> {
  // The lock lets replicas start together.
  await backend.exclusive(async (db) => {
    const isNew = !(await backend.tableNames(db)).includes('headlock_serve');
    const stored = isNew ? null : await sql<{ format: number }>`select format from headlock_serve`.execute(db);
    const format = stored?.rows[0]?.format ?? 0;
    if (format > MIGRATIONS.length)
      throw new HeadlockError(
        `The server's tables in ${backend.name} have format ${format}, and this release reads up to ${MIGRATIONS.length}.`,
        'Upgrade Headlock.',
      );
    if (format === MIGRATIONS.length) return;
    for (const statement of MIGRATIONS.slice(format).flat()) await sql.raw(statement).execute(db);
    await sql`update headlock_serve set format = ${MIGRATIONS.length}`.execute(db);
  });
  return backend.db as unknown as Store;
}
