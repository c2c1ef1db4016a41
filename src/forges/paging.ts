// Reading a list to its end. A list that cannot be read whole is an error, never a shorter list.
import * as z from 'zod';
import { expectCount } from './collecting.ts';
import { ForgeError, unusableAnswer } from './http/error.ts';

const MAX_ITEMS = 20_000;
const MAX_PAGES = 1000;

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';
export const PageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
export type PageInfo = z.infer<typeof PageInfo>;

export interface Page<T = unknown> {
  readonly items: readonly T[];
  /** The length of the whole list, where the forge states it. */
  readonly total?: number;
}

export interface CursorPage<T = unknown> extends Page<T> {
  readonly pageInfo: PageInfo;
}

export interface NumberedPage<T = unknown> extends Page<T> {
  /** The highest page that this answer shows to exist, by a link, a header or a total. */
  readonly lastPage: number;
}

/** Every page of a GraphQL connection, from its first. `listed` is how many items have come so far. */
export function fetchByCursor<P extends CursorPage>(
  what: string,
  first: P,
  fetchPage: (after: string, listed: number) => Promise<P>,
): Promise<P[]> {
  return fetchPages(what, [first], (pages, last) => {
    const after = cursorAfter(what, last.pageInfo, pages.at(-2)?.pageInfo.endCursor);
    return after === null ? [] : [fetchPage(after, countOf(pages))];
  });
}

/** Every page of a list whose pages count from 1. Those that are known to exist are read concurrently. */
export async function fetchByNumber<P extends NumberedPage>(
  what: string,
  fetchPage: (page: number) => Promise<P>,
  { knownPages = 1, maxItems = MAX_ITEMS } = {},
): Promise<P[]> {
  const fetchAfter = (read: number, lastPage: number): Promise<P>[] => {
    if (lastPage > MAX_PAGES) throw tooLong(what, maxItems);
    return numbersAfter(read, lastPage - read).map((page) => fetchPage(page));
  };
  const first = await Promise.all(fetchAfter(0, Math.max(knownPages, 1)));
  return fetchPages<P>(what, first, (pages, { lastPage }) => fetchAfter(pages.length, lastPage), maxItems);
}

/** For a numbered list whose answers do not show its end. It reads `step` pages at a time, until `isEnd`. */
export async function fetchUntil<P extends Page>(
  what: string,
  fetchPage: (page: number) => Promise<P>,
  { step, isEnd }: { readonly step: number; readonly isEnd: (pages: readonly P[]) => boolean },
): Promise<P[]> {
  const fetchAfter = (read: number): Promise<P>[] => numbersAfter(read, step).map((page) => fetchPage(page));
  const first = await Promise.all(fetchAfter(0));
  return fetchPages<P>(what, first, (pages) => (isEnd(pages) ? [] : fetchAfter(pages.length)));
}

/** The items of all pages. Throws unless they are as many as every page says. */
export function wholeList<T>(what: string, pages: readonly Page<T>[]): T[] {
  const items = pages.flatMap((page) => page.items);
  for (const { total = items.length } of pages) expectCount(what, items.length, total);
  return items;
}

/** Where a connection goes on, or null at its end. `previous` is the cursor that gave this page. */
export function cursorAfter(
  what: string,
  { hasNextPage, endCursor }: PageInfo,
  previous?: string | null,
): string | null {
  if (!hasNextPage) return null;
  if (!endCursor || endCursor === previous)
    throw unusableAnswer(`The forge does not say how to get the next page of ${what}`);
  return endCursor;
}

async function fetchPages<P extends Page>(
  what: string,
  first: readonly P[],
  fetchNext: (pages: readonly P[], last: P) => Promise<P>[],
  maxItems = MAX_ITEMS,
): Promise<P[]> {
  const pages = [...first];
  for (;;) {
    const last = pages.at(-1) as P;
    if (Math.max(countOf(pages), last.total ?? 0) > maxItems || pages.length > MAX_PAGES) throw tooLong(what, maxItems);
    const next = await Promise.all(fetchNext(pages, last));
    if (next.length === 0) return pages;
    pages.push(...next);
  }
}

function countOf(pages: readonly Page[]): number {
  return pages.reduce((count, { items }) => count + items.length, 0);
}

function numbersAfter(last: number, count: number): number[] {
  return Array.from({ length: count }, (_unused, index) => last + index + 1);
}

function tooLong(what: string, maxItems: number): ForgeError {
  return new ForgeError(
    `The list of ${what} does not end within ${maxItems} entries or ${MAX_PAGES} pages, the most that Headlock reads.`,
    'Remove some of them, or split the work into smaller pull requests.',
    { kind: 'too-large' },
  );
}
