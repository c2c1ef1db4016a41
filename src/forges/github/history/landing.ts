// Whether a merge landed the pull request's own diff. Patches cost two requests, so cheaper signs come first.
import * as z from 'zod';
import { haveSameEffect } from '../../../core/audit/effect.ts';
import { expectDiff, type Landing } from '../../history.ts';
import { at, type GitHubApi, take } from '../api.ts';
import { Oid, type Pull } from '../pull.ts';
import { repositoryQuery } from '../queries.ts';

const FILES_COMPARED = 20;

export const LANDING_FIELDS = `additions deletions
  mergeCommit { oid additions deletions changedFilesIfAvailable tree { oid } }
  headTree: commits(last: 1) { nodes { commit { tree { oid } } } }`;

const lines = { additions: z.int(), deletions: z.int() };
const Signs = z.object({
  ...lines,
  changedFiles: z.int(),
  headRefOid: z.string(),
  files: z.object({ nodes: z.array(z.object({ path: z.string() })) }),
  commits: z.object({ nodes: z.array(z.object({ commit: Oid })) }),
  mergeCommit: z.object({ ...lines, oid: z.string(), changedFilesIfAvailable: z.int().nullable(), tree: Oid }),
  headTree: z.object({ nodes: z.array(z.object({ commit: z.object({ tree: Oid }) })) }),
});
type Signs = z.infer<typeof Signs>;

/** Blob ids by `revision:path`. Null where there is no such file. */
export type Blobs = ReadonlyMap<string, string | null>;

/** For each file: as judged, as landed, where the change began, and on the base before the merge. */
function versionsOf({ files, commits, headRefOid, mergeCommit, headTree }: Signs): string[][] {
  if (headTree.nodes[0]?.commit.tree.oid === mergeCommit.tree.oid) return [];
  const first = commits.nodes[0]?.commit.oid ?? headRefOid;
  const revisions = [headRefOid, mergeCommit.oid, `${first}~1`, `${mergeCommit.oid}~1`];
  return files.nodes.slice(0, FILES_COMPARED).map(({ path }) => revisions.map((revision) => `${revision}:${path}`));
}

export async function readBlobs(api: GitHubApi, pulls: readonly unknown[]): Promise<Blobs> {
  const names = pulls.flatMap((pull) => Signs.safeParse(pull).data ?? []).flatMap((signs) => versionsOf(signs).flat());
  if (names.length === 0) return new Map();
  const fields = names.map((name, index) => `b${index}: object(expression: ${JSON.stringify(name)}) { oid }`);
  const data = at(await api.query(repositoryQuery('', fields.join(' ')), api.repository), 'repository');
  return new Map(names.map((name, index) => [name, take(Oid.nullable(), at(data, `b${index}`))?.oid ?? null]));
}

export async function hasLandedIntact(pull: Pull, blobs: Blobs, { onto, commits }: Landing): Promise<boolean> {
  const signs = Signs.safeParse(pull.field()).data;
  if (signs && (commits.length > 1 || hasSameCounts(signs)) && hasSameFiles(signs, blobs)) return true;
  const { http, repoPath } = pull.api;
  const diffOf = (commit: string): Promise<string> =>
    http.read(
      `${repoPath}/compare/${onto}...${commit}`,
      { headers: { accept: 'application/vnd.github.diff' } },
      ({ text }) => expectDiff(text),
    );
  const [judged, landed] = await Promise.all([diffOf(pull.change.head), diffOf(commits[0].sha)]);
  return haveSameEffect([judged], [landed]);
}

function hasSameCounts({ additions, deletions, changedFiles, mergeCommit: landed }: Signs): boolean {
  return (
    landed.additions === additions && landed.deletions === deletions && landed.changedFilesIfAvailable === changedFiles
  );
}

/** A file that the base changed too is bound to differ, and is left to the counts. */
function hasSameFiles(signs: Signs, blobs: Blobs): boolean {
  return versionsOf(signs).every((names) => {
    const [judged, landed, atStart, onBase] = names.map((name) => blobs.get(name));
    return judged !== undefined && (judged === landed || atStart !== onBase);
  });
}
