// Proving that a commit only merged the base branch in, as "Update branch" does.
import type { Commit, Review } from '../core/evidence/evidence.ts';
import type { Needs } from '../core/policy/needs.ts';
import { dependencies } from '../core/rules/dependencies/index.ts';
import { observe } from './collecting.ts';

/**
 * Marks the commits that are clean merges of the base. `isClean` must prove that the commit has two parents, that the
 * base contains the second, and that the pull request's patch is the same at the commit as at the first. That costs
 * requests, so it is asked only where the answer can matter. A proof that cannot be read leaves the commit an ordinary
 * one.
 */
export async function withBaseMerges(
  commits: readonly Commit[],
  reviews: () => Promise<readonly Review[]>,
  needs: Needs,
  isClean: (merge: Commit) => Promise<boolean>,
): Promise<readonly Commit[]> {
  if (!commits.some(({ merge }) => merge)) return commits;
  const seen = await observe(reviews);
  // Who wrote the commits matters to an approval, to a dismissal, to a gate editor, and to an AI reviewer that is one of them.
  const hasVerdict = seen.observed && seen.value.some(({ state }) => state === 'approved' || state === 'dismissed');
  const authors = new Set(commits.flatMap(({ merge, writers }) => (merge ? [] : writers)));
  const isEditors = [...authors].some((author) => needs.gateFiles.editors.includes(author.toLowerCase()));
  const matters = ({ writers }: Commit): boolean =>
    isEditors ||
    needs.usesOf(dependencies).length > 0 ||
    writers.some((writer) => !authors.has(writer) && (hasVerdict || needs.reviewers.has(writer.toLowerCase())));
  const marked = async (commit: Commit): Promise<Commit> => {
    const proof = commit.merge && matters(commit) ? await observe(() => isClean(commit)) : null;
    return proof?.observed && proof.value ? { ...commit, cleanBaseMerge: true } : commit;
  };
  return Promise.all(commits.map(marked));
}
