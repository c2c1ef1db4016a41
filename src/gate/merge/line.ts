// The line of pull requests that wait to be brought up to date with a base. It is kept in the ledger, for all writers.
import type { Change } from '../../core/evidence/evidence.ts';
import { type Instant, instantOf, isAfter } from '../../core/time.ts';
import { clocksAt } from '../../forges/http/clock.ts';
import type { Entries, Ledger } from '../../store/ledger/ledger.ts';
import { filingRepo, writerRepo } from './attempts.ts';
import { TURN, type Turn } from './records.ts';

/** A pull request that has waited for longer joins the line again when it is next tried. */
const REMEMBERED_MS = 7 * 86_400_000;

export interface Place {
  readonly number: number;
  readonly at: Instant;
  readonly turn: Turn;
}

export function nowAt({ url }: Pick<Change, 'url'>): number {
  return clocksAt(url).later;
}

export function isUpdating({ turn }: Place): boolean {
  return turn.step === 'updating' && turn.until !== undefined && isAfter(turn.until, instantOf(nowAt(turn)));
}

/** The one whose update is being tested, then by priority, then the oldest. */
export async function readLine(ledger: Entries, change: Change): Promise<Place[]> {
  const since = instantOf(nowAt(change) - REMEMBERED_MS);
  const entries = await ledger.list(TURN, { repo: writerRepo(change), since, latestPerChange: true });
  return entries
    .flatMap(({ number, at, body: turn }) => (number === null || turn.base !== change.base ? [] : { number, at, turn }))
    .filter((place) => place.turn.step === 'waiting' || isUpdating(place))
    .toSorted(
      (a, b) =>
        Number(isUpdating(b)) - Number(isUpdating(a)) || b.turn.priority - a.turn.priority || a.number - b.number,
    );
}

/** The pull request's last step, whether or not it is still in the line. */
export async function lastPlace(ledger: Entries, change: Change): Promise<Place | null> {
  const { number } = change;
  const entry = await ledger.last(TURN, { repo: writerRepo(change), number });
  return entry ? { number, at: entry.at, turn: entry.body } : null;
}

export async function recordTurn(ledger: Entries, change: Change, turn: Turn): Promise<void> {
  const repo = await filingRepo(ledger, change);
  await ledger.append(TURN, { repo, number: change.number, at: instantOf(nowAt(change)), body: turn });
}

/** Gives the line. One that is in it keeps its place, even if a merge by hand has overtaken its update. */
export function joinLine(ledger: Ledger, change: Change, turn: Turn): Promise<Place[]> {
  return ledger.exclusive(async (transaction) => {
    const own = (await readLine(transaction, change)).find(({ number }) => number === change.number);
    if (own?.turn.priority !== turn.priority) await recordTurn(transaction, change, turn);
    return readLine(transaction, change);
  });
}

/** Does nothing if another writer has moved it on since `place` was read. */
export function leaveLine(ledger: Ledger, change: Change, place: Place): Promise<void> {
  return ledger.exclusive(async (transaction) => {
    const last = await lastPlace(transaction, change);
    if (last?.at === place.at && last.turn.step === place.turn.step)
      await recordTurn(transaction, change, { ...place.turn, step: 'left' });
  });
}
