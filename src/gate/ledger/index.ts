import { existsSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { HeadlockError, messageOf } from '../../core/errors.ts';
import { Duration, Instant, instantOf } from '../../core/time.ts';
import { isRepoKey } from '../../forges/repo-key.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import { isSameName, Repositories } from './repositories.ts';
import { signCheckpoint } from '../../store/ledger/checkpoint.ts';
import type { Entry } from '../../store/ledger/entry.ts';
import { entryOf, exportLines } from '../../store/ledger/export.ts';
import { locateLedger } from '../../store/ledger/location.ts';
import { moveEntries } from '../../store/ledger/move.ts';
import { openExistingLedger, openLedger, withExistingLedger } from '../../store/ledger/open.ts';
import { intactRows, type Query } from '../../store/ledger/read.ts';
import { readSnapshot, soundHead, verifyLedger } from '../../store/ledger/verify.ts';
import type { ChainHead } from '../../store/signing/chain.ts';
import { envelopeText } from '../../store/signing/envelope.ts';
import { loadSigningKey, ownKeyPath } from '../../store/ledger-keys.ts';

type Env = NodeJS.ProcessEnv;

export interface LedgerListOptions {
  readonly kind?: readonly string[];
  readonly repo?: string;
  readonly number?: number;
  readonly since?: string;
  readonly limit: number;
}

/** Its `repo` is the repository's last known URL, where it is filed under a key. */
type ListedEntry = Omit<Entry, 'body'> & { readonly repoKey?: string };

export interface LedgerListing {
  readonly ledger: string;
  readonly exists: boolean;
  /** Newest first. */
  readonly entries: readonly ListedEntry[];
  readonly more: boolean;
}

export interface Move {
  readonly from: string;
  readonly to: string;
  readonly head: ChainHead;
}

export async function listEntries(
  env: Env,
  { kind, repo, number, since, limit }: LedgerListOptions,
): Promise<LedgerListing> {
  const query: Query = { kinds: kind, number, since: since && timeOf(since), newestFirst: true, limit: limit + 1 };
  const entries: ListedEntry[] = [];
  const ledger = await openExistingLedger(env);
  if (!ledger) return { ledger: locateLedger(env.HEADLOCK_LEDGER).name, exists: false, entries, more: false };
  const { backend } = ledger;
  try {
    const repositories = await Repositories.read(ledger);
    const filed = repo && (await filedUnderName(ledger, repositories, repo));
    for await (const { body: _, ...entry } of intactRows(backend, { ...query, repo: filed }))
      entries.push(
        isRepoKey(entry.repo) ? { ...entry, repo: repositories.labelOf(entry.repo), repoKey: entry.repo } : entry,
      );
  } finally {
    await ledger.close();
  }
  return { ledger: backend.name, exists: true, entries: entries.slice(0, limit), more: entries.length > limit };
}

export function showEntry(env: Env, seq: number): Promise<Entry> {
  return withExistingLedger(env, async ({ backend }) => {
    for await (const row of intactRows(backend, { seq })) return entryOf(row);
    throw new HeadlockError(`The ledger ${backend.name} has no entry ${seq}.`, 'See `headlock ledger list`.');
  });
}

/** To a new private file, or to a stream, whose owner handles its error events. */
export function exportLedger(env: Env, destination: Writable | string): Promise<void> {
  return withExistingLedger(env, async ({ backend }) => {
    const lines = exportLines(await readSnapshot(backend));
    if (typeof destination === 'string') return writeNewFile(destination, lines);
    await pipeline(lines, destination, { end: false }).catch((error: NodeJS.ErrnoException) => {
      if (error.syscall !== 'write') throw error;
    });
  });
}

/** Signs only a ledger that verifies. Gives one line. */
export async function checkpointLedger(env: Env, keyFlag?: string): Promise<string> {
  const own = ownKeyPath();
  const key = (await loadSigningKey(env, keyFlag)) ?? (existsSync(own) ? await loadSigningKey(env, own) : null);
  if (!key)
    throw new HeadlockError(
      'A checkpoint needs a signing key.',
      'Set HEADLOCK_SIGNING_KEY or pass --key. `headlock keygen` makes a key.',
    );
  const head = await withExistingLedger(env, async ({ backend }) =>
    soundHead(backend.name, await verifyLedger(backend)),
  );
  return envelopeText(signCheckpoint(head, instantOf(Date.now()), key));
}

/** Rebuilds the summary of merges, from a ledger that verifies. */
export function rebuildLedger(env: Env): Promise<{ ledger: string; head: ChainHead }> {
  return withExistingLedger(env, async (ledger) => {
    const { name } = ledger.backend;
    soundHead(name, await verifyLedger(ledger.backend));
    return { ledger: name, head: await (await import('../../audit/summary/update.ts')).rebuildSummary(ledger) };
  });
}

export async function moveLedger(env: Env, url: string): Promise<Move> {
  if (locateLedger(env.HEADLOCK_LEDGER).dialect !== 'sqlite' || locateLedger(url).dialect !== 'postgres')
    throw new HeadlockError(
      'A ledger moves from SQLite to PostgreSQL only.',
      'Let HEADLOCK_LEDGER name the file, or leave it unset for the default one, and give a postgres:// URL.',
    );
  return withExistingLedger(env, async ({ backend: source }) => {
    const target = await openLedger({ HEADLOCK_LEDGER: url });
    const head = await moveEntries(source, target.backend).finally(() => target.close());
    return { from: source.name, to: target.backend.name, head };
  });
}

export function timeOf(text: string): Instant {
  // Taken for minutes, six months would come out as no merges, and so as nothing found.
  if (/^([1-9]|1[0-2]) ?m$/.test(text))
    throw new HeadlockError(
      `--since ${text} could mean minutes or months.`,
      'Write days or seconds, such as 180d or 300s.',
    );
  const ago = Duration.safeParse(text).data;
  if (ago !== undefined) return instantOf(Date.now() - ago);
  const time = [text, `${text}T00:00:00Z`].find((spelling) => Instant.safeParse(spelling).success);
  if (time) return time;
  throw new HeadlockError(`Cannot read --since ${text}.`, 'Write 30d, 2027-01-31 or 2027-01-31T09:00:00Z.');
}

/** People type a repository as a URL, a clone URL or owner/name, in any letter case, and by any name it has had. */
async function filedUnderName(ledger: Entries, repositories: Repositories, typed: string): Promise<string[]> {
  const tail = (name: string): string => `/${name.replace(/^\w+:\/\/|(\.git)?\/*$/g, '').toLowerCase()}`;
  const known = await ledger.repositories();
  const fits = (name: string): boolean => tail(name).endsWith(tail(typed));
  const urls = known.flatMap((repo) => (isRepoKey(repo) ? repositories.urlsOf(repo) : repo)).filter(fits);
  const keys = new Set(
    known.includes(typed) && isRepoKey(typed) ? [typed] : urls.flatMap((url) => repositories.holdersOf(url)),
  );
  const [key] = keys;
  // Records, and the entries of release 0.1, are filed under a URL or under owner/name.
  const names = key
    ? repositories.urlsOf(key).filter((url) => repositories.isMeant(url, key))
    : known.includes(typed)
      ? [typed]
      : urls;
  const choices = keys.size > 0 ? [...keys].map((each) => repositories.labelOf(each)) : names;
  const distinct = choices.filter(
    (name) => !choices.some((other) => other.length > name.length && isSameName(name, other)),
  );
  if (distinct.length > 1)
    throw new HeadlockError(`--repo ${typed} names several repositories.`, `Use one of: ${distinct.join(', ')}.`);
  const isOwn = (repo: string): boolean =>
    names.some((name) => isSameName(name, repo) && !(key && repositories.hasRefused(key, name)));
  return [...keys, ...known.filter((repo) => !isRepoKey(repo) && isOwn(repo))];
}

async function writeNewFile(path: string, lines: AsyncIterable<string>): Promise<void> {
  const cannotWrite = (error: unknown): never => {
    if (error instanceof HeadlockError) throw error;
    throw new HeadlockError(`Cannot write ${path}: ${messageOf(error)}.`, 'Name a new file on a disk with room.');
  };
  const file = await open(path, 'wx', 0o600).catch(cannotWrite);
  await pipeline(lines, file.createWriteStream({ highWaterMark: 2 ** 20 })).catch(async (error: unknown) => {
    await rm(path);
    cannotWrite(error);
  });
}
