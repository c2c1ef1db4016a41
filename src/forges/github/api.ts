import * as z from 'zod';
import { expectCount } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { expectShape, HttpClient, parseJson, rateLimited } from '../http/client.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { timeoutOf } from '../site.ts';

export const PAGE = 100;
export const ACTOR = '{ __typename login ... on Bot { databaseId } ... on User { databaseId } }';
export const FIRST_PAGE = `first: ${PAGE}`;
export const NEXT_PAGE = `first: ${PAGE}, after: $after`;
const MAX_PAGES = 200;

export const Envelope = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: z
    .array(
      z.object({
        message: z.string(),
        type: z.string().optional(),
        path: z.array(z.union([z.string(), z.number()])).nullish(),
      }),
    )
    .default([]),
});

export function isRateLimit({ type, message }: z.infer<typeof Envelope>['errors'][number]): boolean {
  return type?.startsWith('RATE_LIMIT') === true || /rate limit/i.test(message);
}

const Page = z.object({
  totalCount: z.int().optional(),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(z.unknown()),
});

/** Stands in the data wherever GitHub reported an error, so that the null there can never pass for "none". */
export class Failure {
  readonly type: string | undefined;
  readonly message: string;

  constructor(type: string | undefined, message: string) {
    this.type = type;
    this.message = message;
  }
}

export interface GitHubApi {
  readonly http: HttpClient;
  /** The REST path of the repository. */
  readonly repoPath: string;
  readonly restPath: string;
  readonly graphqlPath: string;
  /** The repository's owner and name, as a query's variables. */
  readonly repository: { readonly owner: string; readonly name: string };
  /** The data, with a Failure at the path of each error. Read it with `at` and `take`. */
  query(query: string, variables: Readonly<Record<string, unknown>>): Promise<unknown>;
}

export function repositoryVariables(repo: string): GitHubApi['repository'] {
  const [owner = '', name = ''] = repo.split('/');
  return { owner, name };
}

export function openApi({ site, credential, env }: Connection): GitHubApi {
  const isPublic = site.baseUrl === 'https://github.com';
  const http = new HttpClient({
    baseUrl: isPublic ? 'https://api.github.com' : site.baseUrl,
    headers: {
      authorization: `Bearer ${credential.token}`,
      accept: 'application/vnd.github+json',
      'x-github-api-version': '2022-11-28',
    },
    credential,
    timeoutMs: timeoutOf(env),
  });
  const [restPath, graphqlPath] = isPublic ? ['', '/graphql'] : ['/api/v3', '/api/graphql'];
  const query: GitHubApi['query'] = (text, variables) =>
    http.read(graphqlPath, { method: 'POST', body: { query: text, variables } }, (answer) => {
      const { data, errors } = parseJson(answer, Envelope);
      if (errors.some(isRateLimit)) throw rateLimited(http.host, answer);
      // An error with no path could be about anything.
      const general = errors.find(({ path }) => !path?.length) ?? (data ? undefined : errors[0]);
      if (general?.message.includes("doesn't exist on type"))
        throw new ForgeError(`GitHub could not answer: ${http.quote(general.message)}.`, 'Upgrade the server.');
      if (general || !data)
        throw unusableAnswer(`GitHub could not answer: ${http.quote(general?.message ?? 'it sent no data')}`);
      for (const { path, type, message } of errors) {
        // "Resource not accessible" alone does not say which permission is missing.
        const field =
          type === 'FORBIDDEN' ? ` (${path?.findLast((key) => typeof key === 'string' && key !== 'nodes')})` : '';
        plant(data, path ?? [], new Failure(type, http.quote(message + field)));
      }
      return data;
    });
  return {
    http,
    restPath,
    graphqlPath,
    repoPath: `${restPath}/repos/${site.repo}`,
    repository: repositoryVariables(site.repo),
    query,
  };
}

type Container = Record<string | number, unknown>;

function isContainer(value: unknown): value is Container {
  return typeof value === 'object' && value !== null && !(value instanceof Failure);
}

function plant(container: Container, [key = '', ...rest]: readonly (string | number)[], failure: Failure): void {
  const child = Object.hasOwn(container, key) ? container[key] : undefined;
  if (rest.length > 0 && isContainer(child)) plant(child, rest, failure);
  // Only an error at exactly this place says what is wrong with this place.
  else
    Object.defineProperty(container, key, {
      value: rest.length > 0 ? new Failure(undefined, failure.message) : failure,
      enumerable: true,
      configurable: true,
    });
}

/** The value at a path, or the Failure or null that stands in the way. */
export function at(data: unknown, ...path: readonly (string | number)[]): unknown {
  return path.reduce((value, key) => (isContainer(value) ? value[key] : value), data);
}

function failureIn(value: unknown): Failure | undefined {
  if (value instanceof Failure) return value;
  if (!isContainer(value)) return undefined;
  for (const key in value) {
    const failure = failureIn(value[key]);
    if (failure) return failure;
  }
  return undefined;
}

/** The value, if it has the shape and no error was reported anywhere inside it. */
export function take<T>(schema: z.ZodType<T>, value: unknown): T {
  const failure = failureIn(value);
  if (!failure) return expectShape(schema, value);
  const isLasting = failure.type === 'FORBIDDEN' || failure.type === 'NOT_FOUND';
  throw new ForgeError(
    `GitHub reported: ${failure.message.replace(/\.$/, '')}.`,
    "Check the URL and the token's permissions.",
    { transient: !isLasting },
  );
}

/** The selection of one page of a connection. */
export function pageOf(fields: string): string {
  return `{ totalCount pageInfo { hasNextPage endCursor } nodes { ${fields} } }`;
}

/** Every node of a connection whose first page is at hand. Throws unless the count is GitHub's own. */
export async function allNodes<T>(
  what: string,
  node: z.ZodType<T>,
  firstPage: unknown,
  readPage: (after: string) => Promise<unknown>,
): Promise<T[]> {
  if (firstPage === null) throw unusableAnswer(`GitHub gave no list of ${what}`);
  const nodes: T[] = [];
  let page = take(Page, firstPage);
  const total = page.totalCount;
  for (let pages = 1; ; pages++) {
    nodes.push(...page.nodes.map((each) => expectShape(node, each)));
    const { hasNextPage, endCursor } = page.pageInfo;
    if (!hasNextPage) break;
    if (!endCursor || pages >= MAX_PAGES)
      throw unusableAnswer(`The list of ${what} does not end within ${MAX_PAGES * PAGE} entries`);
    page = take(Page, await readPage(endCursor));
  }
  for (const stated of [total, page.totalCount]) expectCount(what, nodes.length, stated ?? nodes.length);
  return nodes;
}

/** Every item of a REST list that states no total. */
export async function allItems<T>({ http }: GitHubApi, path: string, item: z.ZodType<T>): Promise<T[]> {
  const items: T[] = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const { batch, hasNext } = await http.read(`${path}?per_page=${PAGE}&page=${page}`, {}, (answer) => ({
      batch: parseJson(answer, z.array(item)),
      hasNext: String(answer.headers.link).includes('rel="next"'),
    }));
    items.push(...batch);
    if (!hasNext && batch.length < PAGE) return items;
  }
  throw unusableAnswer(`The list at ${path} does not end within ${MAX_PAGES * PAGE} entries`);
}
