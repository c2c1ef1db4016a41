import * as z from 'zod';
import type { Account } from '../../core/evidence/evidence.ts';
import { instantOf } from '../../core/time.ts';
import { DELETED_ACCOUNT, expectCount } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { expectShape, HttpClient, parseJson } from '../http/client.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { timeoutOf } from '../site.ts';

export const PAGE = 100;
const MAX_PAGES = 200;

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

export function openApi({ site, credential, env }: Connection): GitLabApi {
  const http = new HttpClient({
    baseUrl: `${site.baseUrl}/api`,
    // As a bearer token it can be of either kind: an access token or an OAuth one.
    headers: { authorization: `Bearer ${credential.token}`, accept: 'application/json' },
    credential,
    timeoutMs: timeoutOf(env),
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

/** For answers that a moment may reconcile: GitLab's workers lag behind a push, and reads run side by side. */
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
  const readPage = (page: number): Promise<{ items: T[]; total: number; hasNext: boolean }> =>
    http.read(`${path}${path.includes('?') ? '&' : '?'}per_page=${PAGE}&page=${page}`, {}, (answer) => {
      const next = answer.headers['x-next-page'];
      const total = Number.parseInt(String(answer.headers['x-total']), 10);
      const items = parseJson(answer, z.array(item));
      // A proxy may drop the header when it is empty, and GitLab states no total above 10,000.
      return { items, total, hasNext: Boolean(next) || (next === undefined && items.length === PAGE) };
    });
  const pages = [await readPage(1)];
  const stated = Math.ceil((pages[0]?.total || 0) / PAGE);
  if (stated > 1 && stated <= MAX_PAGES)
    pages.push(...(await Promise.all(Array.from({ length: stated - 1 }, (_unused, index) => readPage(index + 2)))));
  while (pages.at(-1)?.hasNext) {
    if (pages.length >= MAX_PAGES) throw tooLong(what);
    pages.push(await readPage(pages.length + 1));
  }
  const items = pages.flatMap((page) => page.items);
  for (const { total } of pages) if (!filtered && !Number.isNaN(total)) expectCount(what, items.length, total);
  return items;
}

function tooLong(what: string): ForgeError {
  const message = `The list of ${what} does not end within ${MAX_PAGES * PAGE} entries.`;
  return new ForgeError(message, 'Headlock reads no more than that. Open a new, smaller merge request.', {
    kind: 'too-large',
  });
}

const Envelope = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ message: z.string() })).default([]),
});

/** Any error spoils the whole answer, as the null that it leaves could pass for "none". */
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

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

/** One page of a GraphQL connection. Only some state a count. */
export const Page = z.object({
  count: z.int().optional(),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(z.unknown()),
});
export type Page = z.infer<typeof Page>;

/** Every node of a connection whose first page is at hand. GitLab gives null, and no error, for what is forbidden. */
export async function allNodes<T>(
  what: string,
  node: z.ZodType<T>,
  first: Page | null,
  readPage: (after: string) => Promise<Page | null>,
): Promise<T[]> {
  const nodes: T[] = [];
  for (let page = first, pages = 1; page !== null; pages++) {
    nodes.push(...page.nodes.map((each) => expectShape(node, each)));
    const { hasNextPage, endCursor } = page.pageInfo;
    if (!hasNextPage) {
      expectAtLeast(what, nodes.length, page.count ?? 0);
      return nodes;
    }
    if (!endCursor) throw unusableAnswer(`GitLab does not say where the list of ${what} goes on`);
    if (pages >= MAX_PAGES) throw tooLong(what);
    page = await readPage(endCursor);
  }
  throw hidden(`the ${what}`);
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
