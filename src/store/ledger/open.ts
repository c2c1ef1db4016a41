import { HeadlockError } from '../../core/errors.ts';
import type { Ledger } from './ledger.ts';
import { type Location, locateLedger } from './location.ts';

// Importing this file costs little: the query builder and a driver load when a ledger is opened.

type Environment = Readonly<Record<string, string | undefined>>;

/** The ledger that HEADLOCK_LEDGER names, created if there is none. */
export async function openLedger(env: Environment): Promise<Ledger> {
  const location = locateLedger(env.HEADLOCK_LEDGER);
  const ledger = await open(location, true);
  if (ledger) return ledger;
  throw new HeadlockError(`The ledger ${location.name} is a link to nothing.`, 'Fix the link, or remove it.');
}

/** For readers: creates nothing, and gives null if there is no ledger. One that cannot be read is an error. */
export async function openExistingLedger(env: Environment): Promise<Ledger | null> {
  return open(locateLedger(env.HEADLOCK_LEDGER), false);
}

/** A missing ledger is an error: read as empty, a mistyped path would wipe every agent's record. */
export async function withExistingLedger<T>(env: Environment, work: (ledger: Ledger) => Promise<T>): Promise<T> {
  const ledger = await openExistingLedger(env);
  if (ledger) return work(ledger).finally(() => ledger.close());
  throw noLedger(env);
}

export function noLedger(env: Environment): HeadlockError {
  return new HeadlockError(
    `There is no ledger at ${locateLedger(env.HEADLOCK_LEDGER).name}.`,
    'Set HEADLOCK_LEDGER to where it is. The first merge or audit creates one.',
  );
}

async function open(location: Location, create: boolean): Promise<Ledger | null> {
  const backend =
    location.dialect === 'postgres'
      ? (await import('./postgres.ts')).openPostgres(location.url, location.name)
      : (await import('./sqlite.ts')).openSqlite(location.name, create);
  if (!backend) return null;
  const [{ checkFormat, createLedger, holdsLedger }, { ledgerOn }] = await Promise.all([
    import('./schema.ts'),
    import('./ledger.ts'),
  ]);
  let ledger: Ledger | null = null;
  try {
    if (!(await holdsLedger(backend))) {
      if (!create) return null;
      await createLedger(backend);
    }
    await checkFormat(backend);
    ledger = ledgerOn(backend);
    return ledger;
  } finally {
    if (!ledger) await backend.db.destroy();
  }
}
