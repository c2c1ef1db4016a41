import type { Pull, Repo } from './state.ts';

/** After the head or the base moves, the first read gets UNKNOWN, and starts the computation that the next one sees. */
export function onceComputed(repo: Repo, pull: Pull, compute: (repo: Repo, pull: Pull) => string): string {
  const { requests } = repo.site;
  const of = repo.branches.get(pull.base)?.oid + pull.head.oid;
  if (pull.testMerge.of !== of) pull.testMerge = { of, shownFrom: requests + 1 };
  return requests < pull.testMerge.shownFrom ? 'UNKNOWN' : compute(repo, pull);
}
