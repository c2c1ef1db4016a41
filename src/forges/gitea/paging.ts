// Every list is read by numbered pages. Gitea 1.25 gives some whole if no page is named, but later releases and
// Forgejo then give only the first.
import type * as z from 'zod';
import { retry } from '../../system/retry.ts';
import { expectCount } from '../collecting.ts';
import { parseJson } from '../http/client.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { type GiteaApi, listOf } from './api.ts';

/** Gitea's default maximum. An instance may clamp it further, silently. */
const PAGE = 50;
const LEAST_LIKELY_PAGE = 10;
const MAX_ITEMS = 20_000;

export interface Counted<T> {
  readonly items: T[];
  readonly total: number;
}

export function tooMany(what: string, most: number): ForgeError {
  return new ForgeError(
    `There are more than ${most} ${what}, which is the most that Headlock reads.`,
    'Split the work into smaller pull requests, or merge it by hand.',
    { kind: 'too-large' },
  );
}

/** One answer of a list, with the total that its header states. Only the header tells an empty list from a lost one. */
export function readCounted<T>({ http }: GiteaApi, path: string, item: z.ZodType<T>): Promise<Counted<T>> {
  return http.read(path, {}, (answer) => {
    const total = Number(answer.headers['x-total-count']);
    if (!Number.isInteger(total)) throw unusableAnswer("Gitea's answer does not say how long the list is");
    return { items: parseJson(answer, listOf(item)), total };
  });
}

/** `morePages` says, from the pages so far, how many to read next. Those are read side by side. */
export async function readPages<T>(
  api: GiteaApi,
  what: string,
  path: string,
  item: z.ZodType<T>,
  morePages: (pages: readonly Counted<T>[]) => number,
): Promise<Counted<T>[]> {
  const pages: Counted<T>[] = [];
  const readPage = (page: number): Promise<Counted<T>> =>
    readCounted(api, `${path}${path.includes('?') ? '&' : '?'}limit=${PAGE}&page=${page}`, item);
  for (let count = morePages(pages); count > 0; count = morePages(pages)) {
    if ((pages[0]?.total ?? 0) > MAX_ITEMS || pages.length >= MAX_ITEMS / PAGE) throw tooMany(what, MAX_ITEMS);
    const numbers = Array.from({ length: count }, (_unused, index) => pages.length + index + 1);
    pages.push(...(await Promise.all(numbers.map(readPage))));
  }
  return pages;
}

/** A list whose total may count items that Gitea then leaves out of its pages. */
export async function readVisible<T>(
  api: GiteaApi,
  what: string,
  path: string,
  item: z.ZodType<T>,
): Promise<Counted<T>> {
  const morePages = ([first, second]: readonly Counted<T>[]): number => {
    if (!first) return 1;
    if (second || first.items.length >= first.total) return 0;
    return Math.ceil(first.total / Math.max(first.items.length, LEAST_LIKELY_PAGE)) - 1;
  };
  const isSteady = (pages: readonly Counted<T>[]): boolean => new Set(pages.map(({ total }) => total)).size === 1;
  // Pages of a list that grew or shrank between them can miss an item, or hold one twice.
  const pages = await retry(() => readPages(api, what, path, item, morePages), { pauses: [0, 0], until: isSteady });
  if (!isSteady(pages)) throw unusableAnswer(`The ${what} kept changing while they were being read`);
  return { items: pages.flatMap(({ items }) => items), total: pages[0]?.total ?? 0 };
}

/** Every item of a list. */
export async function readPaged<T>(api: GiteaApi, what: string, path: string, item: z.ZodType<T>): Promise<T[]> {
  const { items, total } = await readVisible(api, what, path, item);
  expectCount(what, items.length, total);
  return items;
}
