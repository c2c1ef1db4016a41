// What every report of a decision shows, whatever its format.
import { ALWAYS } from '../../core/always/index.ts';
import type { Ruling } from '../../core/decide.ts';
import { nameOf } from '../../core/policy/base-policies.ts';
import type { PolicyIdentity } from '../../core/policy/policy.ts';
import type { Outcome, Status } from '../../core/result.ts';
import { shortSha } from '../../core/text/phrases.ts';

/** One line of the result tree. All of its text may be untrusted. */
export interface ResultRow {
  readonly depth: number;
  /** Empty below the top level. */
  readonly id: string;
  readonly status: Status;
  readonly message: string;
  /** Null where there is nothing to do. */
  readonly advice: { readonly code: string; readonly next: string } | null;
}

/** The most severe first. The built-in checks that passed share one row. */
export function rowsOf({ results }: Ruling): ResultRow[] {
  const isPassedBuiltIn = ({ id, status }: Ruling['results'][number]): boolean =>
    id.startsWith(ALWAYS) && status === 'passed';
  const builtIn = results.filter(({ id }) => id.startsWith(ALWAYS));
  const rows = results
    .filter((result) => !isPassedBuiltIn(result))
    .flatMap((result) => treeRows(result, result.floor ? `${result.id} (base policy)` : result.id, 0));
  const summary: ResultRow = {
    depth: 0,
    id: 'always',
    status: 'passed',
    message: builtIn.every(isPassedBuiltIn) ? 'Built-in checks passed.' : 'The other built-in checks passed.',
    advice: null,
  };
  return builtIn.some(isPassedBuiltIn) ? [...rows, summary] : rows;
}

function treeRows({ status, code, message, next, needs, children }: Outcome, id: string, depth: number): ResultRow[] {
  if (!children || status === 'passed' || status === 'skipped')
    return [{ depth, id, status, message, advice: next === null ? null : { code, next } }];
  const heading = needs === 'any' ? 'One of these must pass:' : 'All of these must pass:';
  return [
    { depth, id, status, message: heading, advice: null },
    ...children.flatMap((child) => treeRows(child, '', depth + 1)),
  ];
}

/** Each layer with its commit and the start of its digest. JSON and Gemara give both in full. */
export function describePolicy({ origin, path, commit, sha256, floors }: PolicyIdentity): string {
  if (origin === 'built-in') return `the built-in policy, as the default branch has no ${path}`;
  const own = describeLayer(origin === 'file' ? `the local file ${path}` : path, commit, sha256);
  return [own, ...floors.map((pin) => describeLayer(nameOf(pin), pin.commit, pin.sha256))].join(', with ');
}

function describeLayer(name: string, commit: string | null, sha256: string | null): string {
  return `${name}${commit ? ` at ${shortSha(commit)}` : ''}${sha256 ? ` (sha256 ${sha256.slice(0, 12)})` : ''}`;
}
