// Git objects by expression, such as `<commit>:<path>`, many to a query.
import type * as z from 'zod';
import { at, type GitHubApi, take } from './api.ts';
import { repositoryQuery } from './queries.ts';

const OBJECTS_PER_QUERY = 50;

/** The `fields` of each object, by its expression. Null where there is no such object. */
export async function fetchObjects<T>(
  api: GitHubApi,
  expressions: readonly string[],
  fields: string,
  shape: z.ZodType<T>,
): Promise<Map<string, T | null>> {
  const objects = new Map<string, T | null>();
  for (let start = 0; start < expressions.length; start += OBJECTS_PER_QUERY) {
    const batch = expressions
      .slice(start, start + OBJECTS_PER_QUERY)
      .map((each, index) => [`f${index}`, each] as const);
    const query = repositoryQuery(
      batch.map(([name]) => `$${name}: String!`).join(', '),
      batch.map(([name]) => `${name}: object(expression: $${name}) { ${fields} }`).join('\n'),
    );
    const data = await api.query(query, { ...api.repository, ...Object.fromEntries(batch) });
    for (const [name, expression] of batch)
      objects.set(expression, take(shape.nullable(), at(data, 'repository', name)));
  }
  return objects;
}
