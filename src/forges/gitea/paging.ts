// Every list is read by numbered pages. Gitea 1.25 gives some whole if no page is named, but later releases and
// Forgejo then give only the first.
import type * as z from 'zod';
import { retry } from '../../system/retry.ts';
import { expectCount } from '../collecting.ts';
import { parseJson } from '../http/client.ts';
import { unusableAnswer } from '../http/error.ts';
import { fetchByNumber, type NumberedPage } from '../paging.ts';
import { type GiteaApi, listOf } from './api.ts';

/** Gitea's default maximum. An instance may clamp it further, silently. */
const PAGE = 50;
const LEAST_LIKELY_PAGE = 10;

export interface CountedPage<T> {
  readonly items: T[];
  readonly total: number;
}

/** One answer of a list, with the total that its header states. Only the header tells an empty list from a lost one. */
export function readCounted<T>({ http }: GiteaApi, path: string, item: z.ZodType<T>): Promise<CountedPage<T>> {
  return http.read(path, {}, (answer) => {
    const total = Number(answer.headers['x-total-count']);
    if (!Number.isInteger(total)) throw unusableAnswer("Gitea's answer does not say how long the list is");
    return { items: parseJson(answer, listOf(item)), total };
  });
}

export function readPage<T>(api: GiteaApi, path: string, item: z.ZodType<T>, page: number): Promise<CountedPage<T>> {
  return readCounted(api, `${path}${path.includes('?') ? '&' : '?'}limit=${PAGE}&page=${page}`, item);
}

/** A list whose total may count items that Gitea then leaves out of its pages. */
export async function readVisible<T>(
  api: GiteaApi,
  what: string,
  path: string,
  item: z.ZodType<T>,
): Promise<CountedPage<T>> {
  async function fetchPage(page: number): Promise<CountedPage<T> & NumberedPage<T>> {
    const { items, total } = await readPage(api, path, item, page);
    // Only the first page shows how long a page is.
    const lastPage = page === 1 ? Math.ceil(total / Math.max(items.length, LEAST_LIKELY_PAGE)) : page;
    return { items, total, lastPage };
  }
  const isSteady = (pages: readonly CountedPage<T>[]): boolean => new Set(pages.map(({ total }) => total)).size === 1;
  // Pages of a list that grew or shrank between them can miss an item, or hold one twice.
  const pages = await retry(() => fetchByNumber(what, fetchPage), { pauses: [0, 0], until: isSteady });
  if (!isSteady(pages)) throw unusableAnswer(`The ${what} kept changing while they were being read`);
  return { items: pages.flatMap(({ items }) => items), total: pages[0]?.total ?? 0 };
}

/** Every item of a list. */
export async function readPaged<T>(api: GiteaApi, what: string, path: string, item: z.ZodType<T>): Promise<T[]> {
  const { items, total } = await readVisible(api, what, path, item);
  expectCount(what, items.length, total);
  return items;
}
