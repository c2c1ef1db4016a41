import type { IncomingHttpHeaders } from 'node:http';
import { restLogin } from '../accounts.ts';
import { refuse } from '../errors.ts';
import type { Account, Repo, Site, Token } from '../state.ts';

export type Call = {
  site: Site;
  method: string;
  url: URL;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: any;
  secret?: string;
  token?: Token;
  repo?: Repo;
};

/** `'GET /a/:one/*rest'` to a function of the call and the path's parts, which gives a body or a Reply. */
export type Routes = Record<string, (call: Call, ...parts: string[]) => unknown>;

export class Reply {
  status: number;
  body: unknown;
  headers: Record<string, string>;

  constructor(status: number, body?: unknown, headers: Record<string, string> = {}) {
    this.status = status;
    this.body = body;
    this.headers = headers;
  }
}

export const notFound = (message = 'Not Found') => refuse(404, message);
export const pathOf = ({ url }: Call) => url.pathname.slice('/api/v3'.length);

/** The first route that matches, ready to call. */
export function route(routes: Routes, method: string, path: string): ((call: Call) => unknown) | undefined {
  for (const [pattern, handle] of Object.entries(routes)) {
    const source = pattern.replaceAll(/\*\w+/g, '(.+)').replaceAll(/(?<=\/):\w+/g, '([^/]+)');
    const match = new RegExp(`^${source}$`).exec(`${method} ${path}`);
    if (match) return (call) => handle(call, ...match.slice(1).map(decodeURIComponent));
  }
  return undefined;
}

/** One page, with its `Link` header. A size over 100 is cut to 100 without a word. */
export function paged<T>(
  { url, query }: Call,
  items: T[],
  view: (item: T) => unknown,
  wrap = (page: unknown[]): unknown => page,
  usualSize = 30,
) {
  const size = Math.min(Number(query.per_page), 100) || usualSize;
  const page = Number(query.page) || 1;
  const last = Math.ceil(items.length / size);
  const pages = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const links = Object.entries(pages).map(([rel, number]) => {
    const target = new URL(url);
    target.searchParams.set('page', String(number));
    return `<${target.href}>; rel="${rel}"`;
  });
  const body = wrap(items.slice((page - 1) * size, page * size).map((item) => view(item)));
  return new Reply(200, body, links.length > 0 ? { link: links.join(', ') } : {});
}

export const accepts = ({ headers }: Call, format: string) =>
  new RegExp(`vnd\\.github(\\.v3)?\\.${format}\\b`).test(headers.accept ?? '');
export const plainText = (text: string) => new Reply(200, text, { 'content-type': 'text/plain; charset=utf-8' });

export function userJson(account?: Account | null) {
  return account ? { login: restLogin(account), id: account.id, node_id: `U_${account.id}`, type: account.type } : null;
}

export function repoJson({ id, owner, name, url, defaultBranch }: Repo) {
  const names = { name, full_name: `${owner}/${name}`, owner: { login: owner, id: 1, type: 'Organization' } };
  return {
    id,
    node_id: `R_${id}`,
    ...names,
    html_url: url,
    private: true,
    fork: false,
    archived: false,
    default_branch: defaultBranch,
  };
}
