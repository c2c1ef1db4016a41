import type { Kysely } from 'kysely';
import pLimit from 'p-limit';
import type { ChainHead } from '../signing/chain.ts';
import type { Backend, Session, Tables } from './backend.ts';
import { type Draft, decode, draft, type Entry, type EntryOf, type Fields, type Kind, type Row } from './entry.ts';
import { countRows, type Filter, intactRows, knownRepositories } from './read.ts';
import { readEnds } from './schema.ts';
import { appendRows, writableHead } from './write.ts';

type Kinds<K extends Kind> = K | readonly K[];

/** What a ledger and one of its transactions both offer. */
export interface Entries {
  /** Null when the key is taken. */
  append<Name extends string, Body>(
    kind: Kind<Name, Body>,
    fields: Fields<NoInfer<Body>>,
  ): Promise<Entry<Name, Body> | null>;
  /** All or nothing, skipping keys that are taken. Gives how many were new. */
  appendAll(drafts: readonly Draft[]): Promise<number>;
  entries<K extends Kind>(kinds: Kinds<K>, filter?: Filter): AsyncGenerator<EntryOf<K>>;
  /** `entries` as an array, for a filter that is known to match few. */
  list<K extends Kind>(kinds: Kinds<K>, filter?: Filter): Promise<EntryOf<K>[]>;
  last<K extends Kind>(kinds: Kinds<K>, filter?: Filter): Promise<EntryOf<K> | null>;
  count(kinds: Kinds<Kind>, filter?: Omit<Filter, 'limit' | 'upTo'>): Promise<number>;
  /** The last entry, or the chain's start. */
  head(): Promise<ChainHead>;
  repositories(): Promise<string[]>;
  /** For the caller's own tables, which are outside the chain. SQLite takes no boolean or Date as a parameter. */
  database<Own>(): Kysely<Own>;
}

export interface Ledger extends Entries {
  readonly backend: Backend;
  /**
   * Reads and appends with every other writer kept out; a throw undoes it all. Keep it short, with no network call.
   * Inside, use only `transaction`: a call on the ledger itself would wait for the transaction to end.
   */
  exclusive<T>(work: (transaction: Entries) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export function ledgerOn(backend: Backend): Ledger {
  // Writers queue here, so that they do not fill the pool while they wait for the lock.
  const inTurn = pLimit(1);
  const locked = <T>(work: (session: Session) => Promise<T>): Promise<T> =>
    inTurn(() => backend.exclusive((db) => work({ ...backend, db })));
  return {
    ...entriesOf(backend, (drafts) => locked((session) => appendRows(session, drafts))),
    backend,
    exclusive: (work) =>
      locked(async (session) => {
        await writableHead(session);
        const oneByOne = pLimit(1);
        return work(entriesOf(session, (drafts) => oneByOne(() => appendRows(session, drafts))));
      }),
    close: () => inTurn(() => backend.db.destroy()),
  };
}

function entriesOf(session: Session, write: (drafts: readonly Draft[]) => Promise<Row[]>): Entries {
  async function* entries<K extends Kind>(kinds: Kinds<K>, filter: Filter = {}): AsyncGenerator<EntryOf<K>> {
    const wanted = [kinds].flat() as K[];
    for await (const row of intactRows(session, { ...filter, kinds: namesOf(kinds) })) yield decode(wanted, row);
  }
  async function list<K extends Kind>(kinds: Kinds<K>, filter?: Filter): Promise<EntryOf<K>[]> {
    const found: EntryOf<K>[] = [];
    for await (const entry of entries(kinds, filter)) found.push(entry);
    return found;
  }
  return {
    async append(kind, fields) {
      const [row] = await write([draft(kind, fields)]);
      return row ? { ...row, kind: kind.name, body: fields.body } : null;
    },
    appendAll: async (drafts) => (await write(drafts)).length,
    entries,
    list,
    last: async (kinds, filter) => (await list(kinds, { ...filter, newestFirst: true, limit: 1 }))[0] ?? null,
    count: (kinds, filter) => countRows(session.db, { ...filter, kinds: namesOf(kinds) }),
    head: async () => (await readEnds(session)).last,
    repositories: () => knownRepositories(session),
    database: <Own>() => session.db as Kysely<Tables> & Kysely<Own>,
  };
}

function namesOf(kinds: Kinds<Kind>): string[] {
  return [kinds].flat().map(({ name }) => name);
}
