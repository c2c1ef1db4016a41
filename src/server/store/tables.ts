// The server's own tables. They are outside the ledger's chain: a sweep rebuilds all of them but the history.
import { type Kysely, sql } from 'kysely';
import type { Verdict } from '../../core/decide.ts';
import type { Change, ForgeName } from '../../core/evidence/evidence.ts';
import type { Instant } from '../../core/time.ts';
import type { Backend } from '../../store/ledger/backend.ts';
import { HeadlockError } from '../../core/errors.ts';

const FORMAT = 1;

export interface ChangeKey {
  readonly forge: ForgeName;
  /** In lower case. */
  readonly repo: string;
  readonly number: number;
}

/** Others' text is stored only inside JSON, which escapes what PostgreSQL cannot hold. */
interface Tables {
  headlock_serve: { format: number };
  headlock_deliveries: { id: string; at: Instant };
  /** Commits that an event named before any change was known to have them as its head. */
  headlock_strays: { head: string; at: Instant };
  headlock_changes: ChangeKey & {
    head: string;
    state: Change['state'];
    verdict: Verdict;
    status: string;
    digest: string;
    at: Instant;
    summary: string;
    detail: string;
    act: string | null;
  };
  headlock_history: ChangeKey & { at: Instant; step: string };
}

export type Store = Kysely<Tables>;

const CHANGE_KEY = 'forge text not null, repo text not null, number integer not null';

const DEFINITIONS = [
  'table headlock_serve (format integer primary key)',
  'table headlock_deliveries (id text primary key, at text not null)',
  'table headlock_strays (head text primary key, at text not null)',
  `table headlock_changes (${CHANGE_KEY}, head text not null, state text not null, verdict text not null,
    status text not null, digest text not null, at text not null, summary text not null, detail text not null, act text,
    primary key (forge, repo, number))`,
  `table headlock_history (${CHANGE_KEY}, at text not null, step text not null)`,
  'index headlock_deliveries_at on headlock_deliveries (at)',
  'index headlock_changes_head on headlock_changes (head)',
  'index headlock_changes_verdict on headlock_changes (state, verdict, at)',
  'index headlock_history_change on headlock_history (forge, repo, number, at)',
  'index headlock_history_at on headlock_history (at)',
];

export async function createTables(backend: Backend): Promise<Store> {
  const store = backend.db as unknown as Store;
  // The lock lets replicas start together.
  await backend.exclusive(async (db) => {
    if ((await backend.tableNames(db)).includes('headlock_serve')) return;
    for (const definition of DEFINITIONS) await sql.raw(`create ${definition}`).execute(db);
    await sql`insert into headlock_serve values (${FORMAT})`.execute(db);
  });
  const { format } = await store.selectFrom('headlock_serve').select('format').executeTakeFirstOrThrow();
  if (format > FORMAT)
    throw new HeadlockError(
      `The server's tables in ${backend.name} have format ${format}, and this release reads up to ${FORMAT}.`,
      'Upgrade Headlock.',
    );
  return store;
}
