import * as z from 'zod';
import { expectCount } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { expectShape, HttpClient, parseJson } from '../http/client.ts';
import { type ForgeError, unusableAnswer } from '../http/error.ts';
import { timeoutOf } from '../site.ts';
import { Envelope, Failure, isRateLimit, isRefusal, plant, type Reported, take, UnknownField } from './answer.ts';
import { isGitHubCloud } from './cloud.ts';

export { at, Envelope, Failure, isRateLimit, take, tolerating, UnknownField } from './answer.ts';

export const PAGE = 100;
export const ACTOR = '{ __typename login ... on Bot { databaseId } ... on User { databaseId } }';
export const FIRST_PAGE = `first: ${PAGE}`;
export const NEXT_PAGE = `first: ${PAGE}, after: $after`;
const MAX_PAGES = 200;

const Page = z.object({
  totalCount: z.int().optional(),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(z.unknown()),
});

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
  const { host } = new URL(site.baseUrl);
  const isCloud = isGitHubCloud(host);
  const http = new HttpClient({
    baseUrl: isCloud ? `https://api.${host}` : site.baseUrl,
    headers: {
      authorization: `Bearer ${credential.token}`,
      accept: 'application/vnd.github+json',
      'x-github-api-version': '2022-11-28',
    },
    credential,
    timeoutMs: timeoutOf(env),
  });
  const [restPath, graphqlPath] = isCloud ? ['', '/graphql'] : ['/api/v3', '/api/graphql'];
  const query: GitHubApi['query'] = (text, variables) =>
    http.read(graphqlPath, { method: 'POST', body: { query: text, variables } }, (answer) => {
      const { data, errors } = parseJson(answer, Envelope);
      if (errors.some(isRateLimit)) throw http.rateLimited(answer);
      // An error with no path could be about anything.
      const general = errors.find(({ path }) => !path?.length) ?? (data ? undefined : errors[0]);
      if (general) throw queryError(general, http.quote(general.message));
      if (!data) throw unusableAnswer('GitHub could not answer: it sent no data');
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

/** For an error that is about the whole query. */
function queryError({ type, extensions }: Reported, quoted: string): ForgeError {
  if (isRefusal(type)) return new Failure(type, quoted).toError();
  const message = `GitHub could not answer: ${quoted}`;
  return extensions?.code === 'undefinedField'
    ? new UnknownField(`${message}.`, extensions.fieldName)
    : unusableAnswer(message);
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
