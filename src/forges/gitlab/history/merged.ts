// One merged merge request, read by the same collectors as an open one.
import { once } from '../../collecting.ts';
import type { Collectors, Connection } from '../../forge.ts';
import { type Merge, type MergedChange, withUndatedAccess } from '../../history.ts';
import type { GitLabApi } from '../api.ts';
import { fetchCommits } from '../commits.ts';
import { readStoredDiff } from '../diffs.ts';
import { readingOf } from '../reading.ts';
import { contains, type Project } from '../repository.ts';
import { readRequest } from '../request.ts';
import { hasLandedIntact } from './landing.ts';

export async function readMerged(
  api: GitLabApi,
  connection: Connection,
  merge: Merge,
  project: () => Promise<Project>,
): Promise<MergedChange> {
  const request = await readRequest(api, connection, merge.number, project);
  const { head, base } = request.change;
  const commits = once(async () =>
    fetchCommits(await request.details(), await readStoredDiff(request, (await request.versions())[0])),
  );
  const asOfMerge = ({ reviews, ...today }: Collectors): Collectors => ({
    ...today,
    reviews: reviews && (async () => withUndatedAccess(await reviews())),
  });
  return {
    description: request.row.description ?? '',
    commits,
    async open(_landing, policyFile) {
      // A fast-forward that GitLab rebased on the way landed commits that it does not name.
      if (merge.mergeCommit === head && !(await contains(api, base, head))) return null;
      const reading = readingOf(request, policyFile, connection.env);
      return {
        ...reading,
        asOf: merge.mergedAt,
        collectors: (needs) => asOfMerge(reading.collectors(needs)),
        hasLandedIntact: (landing) => hasLandedIntact(api, head, landing),
      };
    },
  };
}
