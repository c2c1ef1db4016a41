import { type MergeRequest, type Project, refuse, type Site, type Token } from '../state.ts';

export type Call = { site: Site; token: Token; url: URL; query: Record<string, string>; body: any };
export type ProjectCall = Call & { project: Project };
export type RequestCall = ProjectCall & { request: MergeRequest };

export class Reply {
  status: number;
  body: unknown;
  headers: Record<string, string>;

  constructor(status: number, body?: unknown, headers = {}) {
    this.status = status;
    this.body = body;
    this.headers = headers;
  }
}

export const found = <T>(value: T | undefined, what: string): T => value ?? refuse(404, `404 ${what} Not Found`);

const MOST_COUNTED = 10_000;

/** Pages hold 20 by default and 100 at most. Totals vanish from long lists. */
export function paged<T>({ url, query }: Call, items: T[], view: (item: T) => unknown): Reply {
  const size = Math.min(Number(query.per_page ?? 20), 100);
  const page = Number(query.page ?? 1);
  const pages = Math.max(1, Math.ceil(items.length / size));
  const link = (to: number, rel: string) => {
    const target = new URL(url);
    target.searchParams.set('page', String(to));
    return `<${target}>; rel="${rel}"`;
  };
  return new Reply(200, items.slice((page - 1) * size, page * size).map(view), {
    'x-page': String(page),
    'x-per-page': String(size),
    'x-next-page': page < pages ? String(page + 1) : '',
    link: [...(page < pages ? [link(page + 1, 'next')] : []), link(1, 'first')].join(', '),
    ...(items.length <= MOST_COUNTED && { 'x-total': String(items.length), 'x-total-pages': String(pages) }),
  });
}
