// Git objects by expression, such as `<commit>:<path>`, many to a query.
import type * as z from 'zod';
import { fetchInBatches } from '../halving.ts';
import { at, type GitHubApi, take } from './api.ts';
import { repositoryQuery } from './queries.ts';

const OBJECTS_PER_QUERY = 50;

/** The `fields` of each object, by its expression. Null where there is no such object. */
export async function fetchObjects<T>(
  api: GitHubApi,
  expressions: readonly string[],
  fields: string,
  shape: z.ZodType<T>,
  perQuery = OBJECTS_PER_QUERY,
): Promise<Map<string, T | null>> {
  const objects = await fetchInBatches(
    expressions,
    { current: perQuery, smallest: Math.ceil(perQuery / 4) },
    async (batch, attempt) => {
      const query = repositoryQuery(
        batch.map((_expression, index) => `$f${index}: String!`).join(', '),
        batch.map((_expression, index) => `f${index}: object(expression: $f${index}) { ${fields} }`).join('\n'),
      );
      const variables = Object.fromEntries(batch.map((expression, index) => [`f${index}`, expression]));
      const data = await api.query(query, { ...api.repository, ...variables }, attempt);
      return batch.map(
        (expression, index) => [expression, take(shape.nullable(), at(data, 'repository', `f${index}`))] as const,
      );
    },
  );
  return new Map(objects.map((result) => result()));
}
