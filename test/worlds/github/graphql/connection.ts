import { refuse, unmodelled } from '../errors.ts';

const PAGING = ['first', 'last', 'after', 'before'];

const cursorOf = (key) => Buffer.from(`cursor:${key}`).toString('base64');

function keyIn(cursor: string): string {
  const key = /^cursor:(.+)$/.exec(Buffer.from(cursor, 'base64').toString())?.[1];
  return key ?? refuse(422, `\`${cursor}\` does not appear to be a valid cursor.`, 'INVALID_CURSOR_ARGUMENTS');
}

type Options<T> = {
  /** The filters that the caller has applied. Any other is a gap in the stand-in. */
  handled?: string[];
  /** Sorts by this, and puts it in cursors, so that a page's place survives changes to the list. */
  sortKey?: (item: T) => string;
  descending?: boolean;
  totalCount?: number;
  edge?: (item: T) => object;
};

export function connection<T>(items: T[], args, view: (item: T) => unknown, options: Options<T> = {}) {
  const { handled = [], sortKey, descending, totalCount = items.length, edge } = options;
  const ignored = Object.keys(args).find((name) => args[name] !== null && ![...PAGING, ...handled].includes(name));
  if (ignored) unmodelled(`the argument \`${ignored}\` of this connection`);

  const precedes = (a, b) => (descending ? a > b : a < b);
  let rows = items.map((item, index) => ({ item, key: sortKey?.(item) ?? index }));
  if (sortKey) rows.sort((a, b) => (precedes(a.key, b.key) ? -1 : 1));
  const [firstRow, lastRow] = [rows[0], rows.at(-1)];
  const [after, before] = [args.after, args.before].map((cursor) => cursor && keyIn(cursor));
  rows = rows.filter(({ key }) => (!after || precedes(after, key)) && (!before || precedes(key, before)));
  const filteredCount = rows.length;
  rows =
    typeof args.last === 'number' ? rows.slice(Math.max(0, rows.length - args.last)) : rows.slice(0, args.first ?? 0);
  const isEmpty = rows.length === 0;
  return {
    totalCount,
    filteredCount,
    pageCount: rows.length,
    nodes: () => rows.map(({ item }) => view(item)),
    edges: () => rows.map(({ item, key }) => ({ cursor: cursorOf(key), node: view(item), ...edge?.(item) })),
    pageInfo: {
      hasPreviousPage: isEmpty ? args.last === 0 && filteredCount > 0 : rows[0] !== firstRow,
      hasNextPage: isEmpty ? args.first === 0 && filteredCount > 0 : rows.at(-1) !== lastRow,
      startCursor: isEmpty ? null : cursorOf(rows[0].key),
      endCursor: isEmpty ? null : cursorOf(rows.at(-1).key),
    },
  };
}
