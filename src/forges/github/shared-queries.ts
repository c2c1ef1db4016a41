// A query costs a point however little it asks. So the small reads that start in one turn share a query.
import DataLoader from 'dataloader';
import { type HalvingAttempt, fetchInBatches } from '../halving.ts';
import { at } from './answer.ts';

/** The largest selection could return about 10,000 nodes, and a query may return 500,000. */
const SELECTIONS_PER_QUERY = 40;

/** The data, with a Failure at the path of each error. Read it with `at` and `take`. */
export type RunQuery = (
  query: string,
  variables: Readonly<Record<string, unknown>>,
  attempt?: HalvingAttempt,
) => Promise<unknown>;
/** The same for one root field, in a query that it may share with others. */
export type Select = (field: string, attempt?: HalvingAttempt) => Promise<unknown>;

interface Selection extends HalvingAttempt {
  readonly field: string;
}

export function openSelect(query: RunQuery): Select {
  async function fetchBatch(batch: readonly Selection[], attempt: HalvingAttempt): Promise<unknown[]> {
    const fields = batch.map(({ field }, index) => `s${index}: ${field}`);
    const canHalve = [attempt, ...batch].some((each) => each.canHalve);
    const data = await query(`{ ${fields.join('\n')} }`, {}, { canHalve });
    return batch.map((_selection, index) => at(data, `s${index}`));
  }
  // Each turn starts at the full size: a server keeps its reader, and one outage must not cost it points for ever.
  const fetchAll = (selections: readonly Selection[]): Promise<(() => unknown)[]> =>
    fetchInBatches(selections, { current: SELECTIONS_PER_QUERY, smallest: 1 }, fetchBatch);
  const loader = new DataLoader(fetchAll, { cache: false, batchScheduleFn: setImmediate });
  return async (field, attempt) => (await loader.load({ field, canHalve: attempt?.canHalve ?? false }))();
}
