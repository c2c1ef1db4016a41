// A forge ends a query that takes too long. The same one would fail again, so half as much is asked for at once.
import { ForgeError } from './http/error.ts';

/** How much to ask for. It stays halved, so that one time-out serves every later query of its kind. */
export interface QuerySize {
  current: number;
  readonly smallest: number;
}

/** Pass it on to the request: while a smaller query can follow, one that was too heavy is not sent again. */
export interface HalvingAttempt {
  readonly canHalve: boolean;
}

/** Asks for `size.current`, or for `most` if that is less, and for half of it each time that it proves too heavy. */
export async function fetchHalving<T>(
  size: QuerySize,
  fetch: (count: number, attempt: HalvingAttempt) => Promise<T>,
  most = Infinity,
): Promise<T> {
  for (;;) {
    const count = Math.min(size.current, most);
    const canHalve = count > size.smallest;
    try {
      return await fetch(count, { canHalve });
    } catch (error) {
      if (!canHalve || !(error instanceof ForgeError) || !error.tooHeavy) throw error;
      size.current = Math.max(Math.ceil(count / 2), size.smallest);
    }
  }
}

/**
 * For each item in order, a function that gives its result, or throws the error of its batch. A failed batch does not
 * affect the others, but nothing more is asked after a rate limit.
 */
export async function fetchInBatches<Item, T>(
  items: readonly Item[],
  size: QuerySize,
  fetchBatch: (batch: readonly Item[], attempt: HalvingAttempt) => Promise<readonly T[]>,
): Promise<(() => T)[]> {
  const results: (() => T)[] = [];
  while (results.length < items.length) {
    const rest = items.slice(results.length);
    try {
      const values = await fetchHalving(
        size,
        (count, attempt) => fetchBatch(rest.slice(0, count), attempt),
        rest.length,
      );
      results.push(...values.map((value) => () => value));
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      const fail = (): never => {
        throw error;
      };
      results.push(...(error.retryAt ? rest : rest.slice(0, size.current)).map(() => fail));
    }
  }
  return results;
}
