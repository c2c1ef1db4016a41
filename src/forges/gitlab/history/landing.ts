// Whether a merge landed the merge request's own diff.
import * as z from 'zod';
import { haveSameEffect } from '../../../core/audit/effect.ts';
import { inBatches } from '../../branches.ts';
import type { Landing } from '../../history.ts';
import { unusableAnswer } from '../../http/error.ts';
import { type GitLabApi, query } from '../api.ts';
import { FileDiff } from '../diffs.ts';

/** Each path adds to a query's complexity, which GitLab limits. */
const PATHS_AT_ONCE = 50;

/** Older releases do not say why a diff is empty. */
const Compared = FileDiff.extend({ collapsed: z.boolean().nullish(), too_large: z.boolean().nullish() });
type Compared = z.infer<typeof Compared>;
const Comparison = z.object({ compare_timeout: z.boolean(), diffs: z.array(Compared) });

const BLOBS_QUERY = `query($repo: ID!, $paths: [String!]!, $commit: String!) { project(fullPath: $repo) {
  repository { blobs(paths: $paths, ref: $commit, first: ${PATHS_AT_ONCE}) { nodes { path oid } } } } }`;
const Blobs = z.object({ nodes: z.array(z.object({ path: z.string(), oid: z.string() })) });
const BlobsAnswer = z.object({ project: z.object({ repository: z.object({ blobs: Blobs }) }) });

export async function hasLandedIntact(
  api: GitLabApi,
  head: string,
  { onto, commits: [top] }: Landing,
): Promise<boolean> {
  if (top.sha === head) return true;
  const [judged, landed] = await Promise.all([compare(api, onto, head), compare(api, onto, top.sha)]);
  if (!haveSameEffect(asGitDiff(judged), asGitDiff(landed))) return false;

  const unshown = landed.filter(hidesContent);
  const paths = unshown.map(({ new_path }) => new_path);
  const [expected, actual] = await Promise.all([readBlobIds(api, head, paths), readBlobIds(api, top.sha, paths)]);
  const file = unshown.find(({ new_path }) => expected.get(new_path) !== actual.get(new_path));
  // A text may differ only by what the base brought. A binary file is never combined.
  if (file?.diff === '')
    throw unusableAnswer(`GitLab withholds the diff of ${file.new_path}, which is not as the head has it`);
  return file === undefined;
}

/** From the merge base. */
async function compare({ http, repoPath }: GitLabApi, from: string, to: string): Promise<Compared[]> {
  const { compare_timeout, diffs } = await http.get(`${repoPath}/repository/compare?from=${from}&to=${to}`, Comparison);
  if (compare_timeout) throw unusableAnswer('GitLab cut the diff off');
  return diffs;
}

function asGitDiff(diffs: readonly Compared[]): string {
  const files = diffs.map(({ old_path, new_path, a_mode, b_mode, diff }) => {
    const names = `a/${encodeURIComponent(old_path)} b/${encodeURIComponent(new_path)}`;
    const modes = `old mode ${a_mode.padStart(6, '0')}\nnew mode ${b_mode.padStart(6, '0')}`;
    return `diff --git ${names}\n${modes}\n${diff.startsWith('@@') ? diff : ''}`;
  });
  return files.join('');
}

/** A binary file, or one whose diff is too large, shows only its name. */
function hidesContent({ diff, deleted_file, collapsed, too_large }: Compared): boolean {
  const isUnchanged = diff === '' && collapsed === false && too_large === false;
  return !diff.startsWith('@@') && !deleted_file && !isUnchanged;
}

async function readBlobIds(api: GitLabApi, commit: string, all: readonly string[]): Promise<Map<string, string>> {
  const answers = await Promise.all(
    inBatches(all, PATHS_AT_ONCE).map((paths) =>
      query(api, BLOBS_QUERY, { repo: api.repo, paths, commit }, BlobsAnswer),
    ),
  );
  const ids = new Map(
    answers.flatMap(({ project }) => project.repository.blobs.nodes).map(({ path, oid }) => [path, oid]),
  );
  const missing = all.find((path) => !ids.has(path));
  if (missing) throw unusableAnswer(`GitLab does not show ${missing}`);
  return ids;
}
