import * as z from 'zod';
import type { Account } from '../../core/evidence/evidence.ts';
import { DELETED_ACCOUNT, expectCount } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { expectDiff } from '../history.ts';
import { HttpClient, parseJson } from '../http/client.ts';
import { unusableAnswer } from '../http/error.ts';
import { timeoutOf } from '../site.ts';

/** Gitea's default maximum. An instance may clamp it further, silently. */
const PAGE = 50;
const MAX_ITEMS = 20_000;

/** Leaves out of a commit what is slow to compute. */
export const BRIEFLY = 'stat=false&verification=false&files=false';

export interface GiteaApi {
  readonly http: HttpClient;
  readonly repoPath: string;
}

export function openApi({ site, credential, env }: Connection): GiteaApi {
  const http = new HttpClient({
    baseUrl: `${site.baseUrl}/api/v1`,
    headers: { authorization: `token ${credential.token}`, accept: 'application/json' },
    credential,
    timeoutMs: timeoutOf(env),
  });
  return { http, repoPath: `/repos/${site.repo}` };
}

/** Gitea has no bot accounts but its own Actions user, whose id is negative. */
export const User: z.ZodType<Account> = z
  .object({ id: z.int(), login: z.string() })
  .nullable()
  .transform((user) =>
    user && user.id !== -1 ? { login: user.login, id: user.id, bot: user.id < 0 } : DELETED_ACCOUNT,
  );

/** Go writes an empty list as null. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);
}

export interface Counted<T> {
  readonly items: T[];
  readonly total: number;
}

/** One answer of a list, with the total that its header states. Only the header tells an empty list from a lost one. */
export function readCounted<T>({ http }: GiteaApi, path: string, item: z.ZodType<T>): Promise<Counted<T>> {
  return http.read(path, {}, (answer) => {
    const total = Number(answer.headers['x-total-count']);
    if (!Number.isInteger(total)) throw unusableAnswer("Gitea's answer does not say how long the list is");
    return { items: parseJson(answer, listOf(item)), total };
  });
}

/** Every item of a paged list. The first page gives the total and the real page size; the rest are read side by side. */
export async function readPaged<T>(api: GiteaApi, what: string, path: string, item: z.ZodType<T>): Promise<T[]> {
  const readPage = (page: number): Promise<Counted<T>> =>
    readCounted(api, `${path}${path.includes('?') ? '&' : '?'}limit=${PAGE}&page=${page}`, item);
  const first = await readPage(1);
  if (first.total > MAX_ITEMS)
    throw unusableAnswer(`There are ${first.total} ${what}, and Headlock reads at most ${MAX_ITEMS}`);
  // A short first page that is no likely page size has lost items, and reading on in its steps would take long.
  const pageCount =
    first.items.length >= Math.min(10, first.total) && first.total > 0
      ? Math.ceil(first.total / first.items.length)
      : 1;
  const pages = [
    first,
    ...(await Promise.all(Array.from({ length: pageCount - 1 }, (_unused, index) => readPage(index + 2)))),
  ];
  const items = pages.flatMap((page) => page.items);
  for (const { total } of pages) expectCount(what, items.length, total);
  return items;
}

/** `path` names a pull request or a commit of the repository. */
export function readDiff({ http, repoPath }: GiteaApi, path: string): Promise<string> {
  return http.read(`${repoPath}/${path}.diff`, {}, ({ text }) => expectDiff(text));
}
