import * as z from 'zod';
import { sha256 } from '../../core/digest.ts';
import type { ChangedFile, Patches, Review, SpecialFile } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { type Instant, isAfter } from '../../core/time.ts';
import { specialFilesOf } from '../collecting.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { hidden, notSettled } from './api.ts';
import type { Details } from './details.ts';
import type { MergeRequest, Version } from './request.ts';

export const FileDiff = z.object({
  old_path: z.string(),
  new_path: z.string(),
  a_mode: z.string(),
  b_mode: z.string(),
  new_file: z.boolean(),
  deleted_file: z.boolean(),
  renamed_file: z.boolean(),
  /** Empty for a file that is too large. */
  diff: z.string(),
});
export type FileDiff = z.infer<typeof FileDiff>;

const StoredDiff = z.object({
  /** The number of files, with a plus sign where GitLab stopped at a limit. */
  real_size: z.string().nullable(),
  patch_id_sha: z.string().nullish(),
  head_commit_sha: Sha,
  /** The merge base. */
  base_commit_sha: Sha.nullable(),
  commits: z.array(z.object({ id: Sha, parent_ids: z.array(z.string()) })),
  diffs: z.array(FileDiff),
});
export type StoredDiff = z.infer<typeof StoredDiff>;

/** A version never changes, whereas the merge request's own list of diffs follows each push. */
export function readStoredDiff({ api, path }: MergeRequest, version: Version): Promise<StoredDiff> {
  return api.http.get(`${path}/versions/${version.id}`, StoredDiff);
}

/** The diff that the merge request showed at that time. */
export function versionAt(versions: readonly Version[], at: Instant): Version | undefined {
  return versions.find(({ created_at }) => isAfter(at, created_at));
}

/** GitLab cuts stored diffs off. Its line counts come from git, whole, so the two lists must name the same paths. */
export function filesOf({ diffs, real_size }: StoredDiff, { diffStats }: Details): ChangedFile[] {
  if (!diffStats) throw hidden("the changed files' sizes");
  const stats = new Map(diffStats.map((stat) => [stat.path, stat]));
  const listed = new Set(diffs.flatMap(({ old_path, new_path }) => [old_path, new_path]));
  if (real_size?.endsWith('+') || diffStats.some(({ path }) => !listed.has(path))) {
    throw new ForgeError(
      `GitLab cut the diff off: it lists ${diffs.length} of ${diffStats.length} changed files.`,
      "Split the merge request, or have an administrator raise GitLab's diff limits.",
      { kind: 'too-large' },
    );
  }
  const newPaths = new Set(diffs.map(({ new_path }) => new_path));
  return diffs.map((file) => {
    const stat = stats.get(file.new_path);
    if (!stat) throw unusableAnswer(`GitLab's two lists of changed files differ at ${file.new_path}`);
    // The counts take a heavily edited rename for a deletion and an addition.
    const deleted = newPaths.has(file.old_path) ? 0 : (stats.get(file.old_path)?.deletions ?? 0);
    return {
      path: file.new_path,
      previousPath: file.old_path === file.new_path ? null : file.old_path,
      status: statusOf(file),
      additions: stat.additions,
      deletions: stat.deletions + deleted,
    };
  });
}

function statusOf({ new_file, deleted_file, renamed_file }: FileDiff): ChangedFile['status'] {
  if (new_file || deleted_file) return new_file ? 'added' : 'deleted';
  return renamed_file ? 'renamed' : 'modified';
}

export function fileKindsOf({ diffs }: StoredDiff, files: readonly ChangedFile[]): SpecialFile[] {
  const base = diffs.filter((file) => !file.new_file).map((file) => [file.old_path, parseInt(file.a_mode, 8)] as const);
  const head = diffs
    .filter((file) => !file.deleted_file)
    .map((file) => [file.new_path, parseInt(file.b_mode, 8)] as const);
  return specialFilesOf(files, new Map(base), new Map(head));
}

export async function fetchPatches(
  request: MergeRequest,
  stale: readonly Pick<Review, 'sequence' | 'at'>[],
  current: StoredDiff,
  files: readonly ChangedFile[],
): Promise<Patches | null> {
  const versions = await request.versions();
  const seen = stale.flatMap(({ sequence, at }) => {
    const version = versionAt(versions, at);
    return version?.head_commit_sha ? { review: sequence, commit: version.head_commit_sha, version } : [];
  });
  if (seen.length === 0) return null;
  if (!current.patch_id_sha) throw notSettled("GitLab has not worked out the head's patch id");
  const withText = new Set(current.diffs.filter(({ diff }) => diff !== '').map(({ new_path }) => new_path));
  const withheld = files.find(({ path, additions, deletions }) => additions + deletions > 0 && !withText.has(path));
  if (withheld)
    throw new ForgeError(`GitLab withholds the diff of ${withheld.path}, as too large.`, 'Ask for a new approval.', {
      kind: 'too-large',
    });
  const reviewed = await Promise.all(
    seen.map(async ({ version, ...rest }) => ({ ...rest, digest: digestOf(await readStoredDiff(request, version)) })),
  );
  return { head: digestOf(current), reviewed };
}

/** A patch id covers binary files but can ignore white space, so the text counts too, all but its line numbers. */
function digestOf({ patch_id_sha, diffs }: StoredDiff): string {
  return sha256(JSON.stringify([patch_id_sha, withoutLineNumbers(diffs)]));
}

export function withoutLineNumbers(diffs: readonly FileDiff[]): FileDiff[] {
  return diffs.map((file) => ({ ...file, diff: file.diff.replace(/(?<=^|\n)@@ -[\d,]+ \+[\d,]+ @@/g, '@@') }));
}
