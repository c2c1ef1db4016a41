import * as z from 'zod';
import type { Account } from '../../core/evidence/evidence.ts';
import { instantOf } from '../../core/time.ts';
import { DELETED_ACCOUNT, expectCount } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { type ClientSettings, expectShape, HttpClient, parseJson } from '../http/client.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { type CursorPage, fetchByCursor, fetchByNumber, PageInfo, wholeList } from '../paging.ts';
import { timeoutOf } from '../site.ts';

export const PAGE = 100;

export interface GitLabApi {
  readonly http: HttpClient;
  /** The project's full path, with its groups. */
  readonly repo: string;
  /** The REST path of the project. */
  readonly repoPath: string;
}

export function projectPath(project: string | number): string {
  return `/v4/projects/${encodeURIComponent(project)}`;
}

export function openApi(
  { site, credential, env }: Connection,
  waitOutLimits?: ClientSettings['waitOutLimits'],
): GitLabApi {
  const http = new HttpClient({
    baseUrl: `${site.baseUrl}/api`,
    // As a bearer token it can be of either kind: an access token or an OAuth one.
    headers: { authorization: `Bearer ${credential.token}`, accept: 'application/json' },
    credential,
    timeoutMs: timeoutOf(env),
    waitOutLimits,
  });
  return { http, repo: site.repo, repoPath: projectPath(site.repo) };
}

/** For `catch`. GitLab names what it did not find, and answers 404 as well for a project that it hides. */
export function onMissing(what: 'File' | 'Branch'): (error: unknown) => null {
  return (error) => {
    if (error instanceof ForgeError && error.status === 404 && error.message.endsWith(`, 404 ${what} Not Found.`))
      return null;
    throw error;
  };
}

/** For answers that may agree a moment later: GitLab's workers lag behind a push, and reads run concurrently. */
export function notSettled(message: string): ForgeError {
  return new ForgeError(`${message}.`, 'Check again in a moment.', {
    kind: 'unavailable',
    retryAt: instantOf(Date.now()),
  });
}

/**
 * Every item of a paged REST list. `filtered` is for lists that GitLab strips of what the token may not see after
 * it has counted them.
 */
export async function readPaged<T>(
  { http }: GitLabApi,
  what: string,
  path: string,
  item: z.ZodType<T>,
  { filtered = false } = {},
): Promise<T[]> {
  const pages = await fetchByNumber(what, (page) =>
    http.read(`${path}${path.includes('?') ? '&' : '?'}per_page=${PAGE}&page=${page}`, {}, (answer) => {
      const items = parseJson(answer, z.array(item));
      // A proxy may drop the header when it is empty, and GitLab states no total above 10,000.
      const next = answer.headers['x-next-page'];
      const hasNext = Boolean(next) || (next === undefined && items.length === PAGE);
      const stated = Number.parseInt(String(answer.headers['x-total']), 10);
      const lastPage = Math.max(Math.ceil((stated || 0) / PAGE), hasNext ? page + 1 : page);
      return { items, lastPage, total: filtered || Number.isNaN(stated) ? undefined : stated };
    }),
  );
  return wholeList(what, pages);
}

const Envelope = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ message: z.string() })).default([]),
});

/** Any error fails the whole answer, as the null that it leaves could pass for "none". */
export function query<T>(
  { http }: GitLabApi,
  text: string,
  variables: Readonly<Record<string, unknown>>,
  schema: z.ZodType<T>,
): Promise<T> {
  return http.read('/graphql', { method: 'POST', body: { query: text, variables } }, (answer) => {
    const { data, errors } = parseJson(answer, Envelope);
    if (errors[0]) throw unusableAnswer(`GitLab could not answer: ${http.quote(errors[0].message)}`);
    return expectShape(schema, data);
  });
}

/** One page of a GraphQL connection. Only some state a count. */
export const ConnectionPage = z.object({
  count: z.int().optional(),
  pageInfo: PageInfo,
  nodes: z.array(z.unknown()),
});
export type ConnectionPage = z.infer<typeof ConnectionPage>;

/** Every node of a connection whose first page is at hand. GitLab gives null, and no error, for what is forbidden. */
export async function allNodes<T>(
  what: string,
  node: z.ZodType<T>,
  first: ConnectionPage | null,
  readPage: (after: string) => Promise<ConnectionPage | null>,
): Promise<T[]> {
  function shown(page: ConnectionPage | null): ConnectionPage & CursorPage<T> {
    if (!page) throw hidden(`the ${what}`);
    return { ...page, items: page.nodes.map((each) => expectShape(node, each)) };
  }
  const pages = await fetchByCursor(what, shown(first), async (after) => shown(await readPage(after)));
  const nodes = pages.flatMap(({ items }) => items);
  expectAtLeast(what, nodes.length, pages.at(-1)?.count ?? 0);
  return nodes;
}

/** For counts that GitLab caps, or that cover only part of a list. */
export function expectAtLeast(what: string, listed: number, stated: number): void {
  expectCount(what, listed, Math.max(listed, stated));
}

export function hidden(what: string): ForgeError {
  return new ForgeError(
    `GitLab does not show ${what} to this token.`,
    'Use an access token with the read_api scope and the Reporter role or higher.',
    { kind: 'forbidden' },
  );
}

/** The number at the end of a GraphQL id, such as gid://gitlab/User/7. */
export function numberIn(globalId: string): number {
  return Number(globalId.slice(globalId.lastIndexOf('/') + 1));
}

export const GlobalId = z.string().regex(/\/\d+$/);

export const USER = 'id username bot';

export const User: z.ZodType<Account> = z
  .object({ id: GlobalId, username: z.string(), bot: z.boolean() })
  .nullable()
  .transform((user) => (user ? { login: user.username, id: numberIn(user.id), bot: user.bot } : DELETED_ACCOUNT));

/** REST does not say who is a bot. This knows only the names that GitLab itself gives them. */
export const RestUser: z.ZodType<Account> = z
  .object({ id: z.int(), username: z.string() })
  .nullable()
  .transform((user) =>
    user
      ? { login: user.username, id: user.id, bot: /^((project|group)_\d+_bot|service_account_)/.test(user.username) }
      : DELETED_ACCOUNT,
  );
