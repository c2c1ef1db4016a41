// GitHub's lists, read to their ends.
import * as z from 'zod';
import { type HalvingAttempt, fetchHalving } from '../halving.ts';
import { expectShape, parseJson } from '../http/client.ts';
import { unusableAnswer } from '../http/error.ts';
import { type CursorPage, fetchByCursor, fetchByNumber, PAGE_INFO, PageInfo, wholeList } from '../paging.ts';
import { take } from './answer.ts';
import type { GitHubApi } from './api.ts';

export const PAGE = 100;
export const SMALLEST_PAGE = 25;
export const FIRST_PAGE = `first: ${PAGE}`;

const Connection = z
  .object({ totalCount: z.int().optional(), pageInfo: PageInfo, nodes: z.array(z.unknown()) })
  .transform(({ totalCount, pageInfo, nodes }): CursorPage => ({ items: nodes, total: totalCount, pageInfo }));

/** Gives a connection's page, unchecked. `page` holds the arguments that pick it. */
export type FetchPage = (page: string, attempt: HalvingAttempt) => Promise<unknown>;

/** The selection of one page of a connection. */
export function pageOf(fields: string): string {
  return `{ totalCount ${PAGE_INFO} nodes { ${fields} } }`;
}

export function pageArguments(count: number, after?: string): string {
  return `first: ${count}${after ? `, after: ${JSON.stringify(after)}` : ''}`;
}

/** A connection's first page, unchecked. `count` is its length, where that is known. */
export function fetchFirstPage(fetchPage: FetchPage, count = PAGE): Promise<unknown> {
  const size = { current: PAGE, smallest: SMALLEST_PAGE };
  return fetchHalving(size, (first, attempt) => fetchPage(pageArguments(first), attempt), count);
}

/** Every node of a connection whose first page is at hand. Throws unless the count is GitHub's own. */
export async function fetchAllNodes<T>(
  what: string,
  node: z.ZodType<T>,
  firstPage: unknown,
  fetchPage: FetchPage,
): Promise<T[]> {
  if (firstPage === null) throw unusableAnswer(`GitHub gave no list of ${what}`);
  const first = take(Connection, firstPage);
  const size = { current: PAGE, smallest: SMALLEST_PAGE };
  const pages = await fetchByCursor(what, first, async (after, listed) => {
    // Points are charged for what a page could hold, so it asks only for what is left.
    const left = Math.max((first.total ?? Infinity) - listed, 1);
    const page = await fetchHalving(size, (count, attempt) => fetchPage(pageArguments(count, after), attempt), left);
    return take(Connection, page);
  });
  return wholeList(what, pages).map((each) => expectShape(node, each));
}

/** Every item of a REST list that states no total. `list` gives the items of one answer. */
export async function fetchAllItems<T>({ http }: GitHubApi, path: string, list: z.ZodType<T[]>): Promise<T[]> {
  const pages = await fetchByNumber(path, (page) =>
    http.read(`${path}?per_page=${PAGE}&page=${page}`, {}, (answer) => {
      const items = parseJson(answer, list);
      const hasNext = items.length >= PAGE || String(answer.headers.link).includes('rel="next"');
      return { items, lastPage: hasNext ? page + 1 : page };
    }),
  );
  return wholeList(path, pages);
}
