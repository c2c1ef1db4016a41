// One merged merge request, read by the same collectors as an open one.
import * as z from 'zod';
import { haveSameEffect } from '../../../core/audit/effect.ts';
import { once } from '../../collecting.ts';
import type { Collectors, Connection } from '../../forge.ts';
import { type Merge, type MergedChange, withUndatedAccess } from '../../history.ts';
import { unusableAnswer } from '../../http/error.ts';
import type { GitLabApi } from '../api.ts';
import { commitsOf } from '../commits.ts';
import { FileDiff, readStoredDiff } from '../diffs.ts';
import { readingOf } from '../reading.ts';
import type { Project } from '../repository.ts';
import { readRequest } from '../request.ts';

const Comparison = z.object({ compare_timeout: z.boolean(), diffs: z.array(FileDiff) });

export async function readMerged(
  api: GitLabApi,
  connection: Connection,
  merge: Merge,
  project: () => Promise<Project>,
): Promise<MergedChange> {
  const request = await readRequest(api, connection, merge.number, project);
  const { head, base } = request.change;
  const commits = once(async () =>
    commitsOf(await request.details(), await readStoredDiff(request, (await request.versions())[0])),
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
      if (merge.mergeCommit === head && !(await isOn(api, base, head))) return null;
      const reading = readingOf(request, policyFile, connection.env);
      return {
        ...reading,
        asOf: merge.mergedAt,
        collectors: (needs) => asOfMerge(reading.collectors(needs)),
        async hasLandedIntact({ onto, commits: [top] }) {
          if (top.sha === head) return true;
          const [judged, landed] = await Promise.all([readDiff(api, onto, head), readDiff(api, onto, top.sha)]);
          return haveSameEffect([judged], [landed]);
        },
      };
    },
  };
}

async function isOn({ http, repoPath }: GitLabApi, branch: string, commit: string): Promise<boolean> {
  const refs = `refs%5B%5D=${commit}&refs%5B%5D=${encodeURIComponent(branch)}`;
  return (await http.get(`${repoPath}/repository/merge_base?${refs}`, z.object({ id: z.string() }))).id === commit;
}

/** From the merge base, as git would print it. A binary file, or one whose diff is too large, shows only its name. */
async function readDiff({ http, repoPath }: GitLabApi, from: string, to: string): Promise<string> {
  const { compare_timeout, diffs } = await http.get(`${repoPath}/repository/compare?from=${from}&to=${to}`, Comparison);
  if (compare_timeout) throw unusableAnswer('GitLab cut the diff off');
  const files = diffs.map(({ old_path, new_path, a_mode, b_mode, diff }) => {
    const names = `a/${encodeURIComponent(old_path)} b/${encodeURIComponent(new_path)}`;
    const modes = `old mode ${a_mode.padStart(6, '0')}\nnew mode ${b_mode.padStart(6, '0')}`;
    return `diff --git ${names}\n${modes}\n${diff.startsWith('@@') ? diff : ''}`;
  });
  return files.join('');
}
