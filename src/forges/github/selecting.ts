// A query costs a point however little it asks. So the small reads that start in one turn share a query.
import DataLoader from 'dataloader';
import { type Attempt, fetchInBatches } from '../halving.ts';
import { at } from './answer.ts';
import type { GitHubApi } from './api.ts';

/** The largest selection could return about 10,000 nodes, and a query may return 500,000. */
const SELECTIONS_PER_QUERY = 40;

interface Selection extends Attempt {
  readonly field: string;
}

export function openSelect(query: GitHubApi['query']): GitHubApi['select'] {
  const size = { current: SELECTIONS_PER_QUERY, smallest: 1 };
  async function fetchBatch(batch: readonly Selection[], attempt: Attempt): Promise<unknown[]> {
    const fields = batch.map(({ field }, index) => `s${index}: ${field}`);
    const canHalve = [attempt, ...batch].some((each) => each.canHalve);
    const data = await query(`{ ${fields.join('\n')} }`, {}, { canHalve });
    return batch.map((_selection, index) => at(data, `s${index}`));
  }
  const loader = new DataLoader((selections: readonly Selection[]) => fetchInBatches(selections, size, fetchBatch), {
    cache: false,
    batchScheduleFn: setImmediate,
  });
  return async (field, attempt) => (await loader.load({ field, canHalve: attempt?.canHalve ?? false }))();
}

/** A repository's `fields`, for `select`. */
export function repositoryField({ owner, name }: GitHubApi['repository'], fields: string): string {
  return `repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(name)}) { ${fields} }`;
}

/** The `fields` of one of the repository's commits, unchecked. Null if there is no such commit. */
export async function selectCommit(api: GitHubApi, sha: string, fields: string, attempt?: Attempt): Promise<unknown> {
  const commit = `object(oid: ${JSON.stringify(sha)}) { ... on Commit { ${fields} } }`;
  return at(await api.select(repositoryField(api.repository, commit), attempt), 'object');
}

/** The `fields` of the node with this id, unchecked. */
export function selectNode(
  api: GitHubApi,
  id: string,
  type: string,
  fields: string,
  attempt?: Attempt,
): Promise<unknown> {
  return api.select(`node(id: ${JSON.stringify(id)}) { ... on ${type} { ${fields} } }`, attempt);
}
