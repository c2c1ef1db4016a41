// What differs between two commits. Where GitLab shows no text, git's ids of the files tell.
import * as z from 'zod';
import { inBatches } from '../branches.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { type GitLabApi, query } from './api.ts';
import { FileDiff } from './diffs.ts';

/** Each path adds to a query's complexity, which GitLab limits. */
const PATHS_AT_ONCE = 50;

/** Older releases do not say why a diff is empty. */
const Compared = FileDiff.extend({ collapsed: z.boolean().nullish(), too_large: z.boolean().nullish() });
export type Compared = z.infer<typeof Compared>;
const Comparison = z.object({ compare_timeout: z.boolean(), diffs: z.array(Compared) });

/** From the merge base. */
export async function compare({ http, repoPath }: GitLabApi, from: string, to: string): Promise<Compared[]> {
  const { compare_timeout, diffs } = await http.get(`${repoPath}/repository/compare?from=${from}&to=${to}`, Comparison);
  if (compare_timeout)
    throw new ForgeError('GitLab cut the diff off.', "Have an administrator raise GitLab's diff limits.", {
      kind: 'too-large',
    });
  return diffs;
}

/** A binary file, or one whose diff is too large, shows only its name. */
function hidesContent({ diff, deleted_file, collapsed, too_large }: Compared): boolean {
  const isUnchanged = diff === '' && collapsed === false && too_large === false;
  return !diff.startsWith('@@') && !deleted_file && !isUnchanged;
}

const BLOBS_QUERY = `query($repo: ID!, $paths: [String!]!, $commit: String!) { project(fullPath: $repo) {
  repository { blobs(paths: $paths, ref: $commit, first: ${PATHS_AT_ONCE}) { nodes { path oid } } } } }`;
const Blobs = z.object({ nodes: z.array(z.object({ path: z.string(), oid: z.string() })) });
const BlobsAnswer = z.object({ project: z.object({ repository: z.object({ blobs: Blobs }) }) });

/** By path. It leaves out a path that is not a file at that commit. */
export async function fetchBlobIds(
  api: GitLabApi,
  commit: string,
  all: readonly string[],
): Promise<Map<string, string>> {
  const answers = await Promise.all(
    inBatches(all, PATHS_AT_ONCE).map((paths) =>
      query(api, BLOBS_QUERY, { repo: api.repo, paths, commit }, BlobsAnswer),
    ),
  );
  return new Map(answers.flatMap(({ project }) => project.repository.blobs.nodes).map(({ path, oid }) => [path, oid]));
}

/** The files whose text is not shown, and whose content is not the same at the two commits. */
export async function unshownChanges(
  api: GitLabApi,
  diffs: readonly Compared[],
  one: string,
  other: string,
): Promise<Compared[]> {
  const unshown = diffs.filter(hidesContent);
  const paths = unshown.map(({ new_path }) => new_path);
  const [expected, actual] = await Promise.all([fetchBlobIds(api, one, paths), fetchBlobIds(api, other, paths)]);
  const missing = paths.find((path) => !expected.has(path) || !actual.has(path));
  if (missing) throw unusableAnswer(`GitLab does not show ${missing}`);
  return unshown.filter(({ new_path }) => expected.get(new_path) !== actual.get(new_path));
}
