// Whether a merge landed the pull request's own diff. Patches cost two requests, so cheaper signs come first.
import * as z from 'zod';
import { haveSameEffect } from '../../../core/audit/effect.ts';
import { decodeText } from '../../../core/text/encoding.ts';
import { expectDiff, type Landing } from '../../history.ts';
import type { GitHubApi } from '../api.ts';
import { fetchObjects } from '../objects.ts';
import { Oid, type Pull } from '../pull.ts';

/** A larger pull request is compared by its patch. */
const MOST_FILES = 40;

/** Only ids are asked for, which are cheap to look up. */
const IDS_PER_QUERY = 1000;

export const LANDING_FIELDS =
  'additions deletions mergeCommit { oid additions deletions changedFilesIfAvailable tree { oid } }';
export const HEAD_TREE = 'tree { oid }';

const lines = { additions: z.int(), deletions: z.int() };
const Signs = z.object({
  ...lines,
  changedFiles: z.int(),
  headRefOid: z.string(),
  files: z.object({ nodes: z.array(z.object({ path: z.string() })) }),
  mergeCommit: z.object({ ...lines, oid: z.string(), changedFilesIfAvailable: z.int().nullable(), tree: Oid }),
  lastCommit: z.object({ nodes: z.array(z.object({ commit: z.object({ oid: z.string(), tree: Oid }) })) }),
  commits: z.object({ nodes: z.array(z.object({ commit: z.object({ parents: z.object({ nodes: z.array(Oid) }) }) })) }),
});
type Signs = z.infer<typeof Signs>;

/** Blob ids by `revision:path`. Null where there is no such file. */
export type Blobs = ReadonlyMap<string, string | null>;

function hasSameTree({ lastCommit, headRefOid, mergeCommit }: Signs): boolean {
  // The last commit listed is not always the head.
  return lastCommit.nodes.some(({ commit }) => commit.oid === headRefOid && commit.tree.oid === mergeCommit.tree.oid);
}

/** For each listed file: as judged, and as landed. */
function versionsOf(signs: Signs): string[][] {
  const { files, headRefOid, mergeCommit } = signs;
  return hasSameTree(signs) || files.nodes.length > MOST_FILES
    ? []
    : files.nodes.map(({ path }) => [`${headRefOid}:${path}`, `${mergeCommit.oid}:${path}`]);
}

export async function fetchBlobs(api: GitHubApi, pulls: readonly unknown[]): Promise<Blobs> {
  const names = pulls.flatMap((pull) => Signs.safeParse(pull).data ?? []).flatMap((signs) => versionsOf(signs).flat());
  const blobs = await fetchObjects(api, names, 'oid', Oid, IDS_PER_QUERY);
  return new Map([...blobs].map(([name, blob]) => [name, blob?.oid ?? null]));
}

export async function hasLandedIntact(pull: Pull, blobs: Blobs, landing: Landing): Promise<boolean> {
  const { onto, commits } = landing;
  const signs = Signs.safeParse(pull.field()).data;
  if (signs && isPlainlyIntact(signs, blobs, landing)) return true;
  const { http, repoPath } = pull.api;
  const fetchDiff = (commit: string): Promise<string> =>
    http.read(
      `${repoPath}/compare/${onto}...${commit}`,
      { headers: { accept: 'application/vnd.github.diff' } },
      ({ bytes }) => expectDiff(decodeText(bytes, `The patch of ${commit}`)),
    );
  const [judged, landed] = await Promise.all([fetchDiff(pull.change.head), fetchDiff(commits[0].sha)]);
  return haveSameEffect(judged, landed);
}

/**
 * The blob ids show that the pull request's files landed as judged, and the counts show that no other file was touched.
 */
function isPlainlyIntact(signs: Signs, blobs: Blobs, { onto, commits }: Landing): boolean {
  if (hasSameTree(signs) && signs.commits.nodes[0]?.commit.parents.nodes[0]?.oid === onto) return true;
  return commits.length === 1 && hasSameCounts(signs) && (hasSameTree(signs) || hasSameFiles(signs, blobs));
}

function hasSameCounts({ additions, deletions, changedFiles, mergeCommit: landed }: Signs): boolean {
  return (
    landed.additions === additions && landed.deletions === deletions && landed.changedFilesIfAvailable === changedFiles
  );
}

function hasSameFiles(signs: Signs, blobs: Blobs): boolean {
  const versions = versionsOf(signs).map((names) => names.map((name) => blobs.get(name)));
  return (
    versions.length === signs.changedFiles &&
    versions.every(([judged, landed]) => judged !== undefined && judged === landed)
  );
}
