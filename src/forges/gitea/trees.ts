// Gitea's API gives no modes and no patch between two commits, so both come from comparing whole trees.
import { sha256 } from '../../core/digest.ts';
import type { ChangedFile, Patches, Review, SpecialFile } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { type Modes, observe, specialFilesOf } from '../collecting.ts';
import { expectShape } from '../http/client.ts';
import type { GiteaApi } from './api.ts';
import { commitsBeyond, type Pull, parentsOutside } from './pull.ts';
import { readTree, type TreeEntry } from './repository.ts';

/** A commit's files, by path. */
export type Leaves = ReadonlyMap<string, TreeEntry>;
export type Trees = (commit: string) => Promise<Leaves>;

/** Reads each commit's tree at most once. */
export function openTrees(api: GiteaApi, repo: string): Trees {
  const known = new Map<string, Promise<Leaves>>();
  const read: Trees = async (commit) => {
    const entries = await readTree(api, repo, expectShape(Sha, commit), true);
    return new Map(entries.filter(({ type }) => type !== 'tree').map((entry) => [entry.path, entry]));
  };
  return (commit) => {
    const leaves = known.get(commit) ?? read(commit);
    known.set(commit, leaves);
    return leaves;
  };
}

export function versionOf(entry: TreeEntry | undefined): string {
  return entry ? `${entry.mode} ${entry.sha}` : '';
}

/** Gitea counts no lines in a binary file either. Only the same content on both sides, or none, proves the count. */
export async function withProvenCounts(
  trees: Trees,
  pull: Pull,
  files: readonly ChangedFile[],
): Promise<readonly ChangedFile[]> {
  const countsNone = ({ additions, deletions }: ChangedFile): boolean => additions + deletions === 0;
  if (!files.some(countsNone)) return files;
  const sides = await observe(() => Promise.all([trees(pull.merge_base), trees(pull.head.sha)]));
  if (!sides.observed) return files;
  const [base, head] = sides.value;
  return files.map((file) => {
    const [before, after] = [base.get(file.previousPath ?? file.path), head.get(file.path)];
    const only = before ?? after;
    const isProven = before && after ? before.sha === after.sha : only?.type === 'blob' && only.size === 0;
    return countsNone(file) && isProven ? { ...file, noLinesChanged: true } : file;
  });
}

export async function fetchFileKinds(trees: Trees, pull: Pull, files: readonly ChangedFile[]): Promise<SpecialFile[]> {
  const modesAt = async (commit: string): Promise<Modes> =>
    new Map([...(await trees(commit))].map(([path, { mode }]) => [path, Number.parseInt(mode, 8)]));
  const [base, head] = await Promise.all([modesAt(pull.merge_base), modesAt(pull.head.sha)]);
  return specialFilesOf(files, base, head);
}

export async function fetchPatches(
  api: GiteaApi,
  trees: Trees,
  pull: Pull,
  stale: readonly Review[],
): Promise<Patches | null> {
  const reviewed = await Promise.all(
    stale.map(async ({ sequence, commit }) => {
      // A reviewer can name any commit, so one that names the head and is stale was given before it arrived.
      if (!commit || commit === pull.head.sha || !Sha.safeParse(commit).success) return [];
      const forkPoint = await fetchForkPoint(api, pull.merge_base, commit);
      return forkPoint ? [{ review: sequence, commit, digest: await patchDigest(trees, forkPoint, commit) }] : [];
    }),
  );
  return reviewed.flat().length > 0
    ? { head: await patchDigest(trees, pull.merge_base, pull.head.sha), reviewed: reviewed.flat() }
    : null;
}

/** Identical means that every changed file goes from the same content and mode to the same content and mode. */
async function patchDigest(trees: Trees, from: string, to: string): Promise<string> {
  const [before, after] = await Promise.all([trees(from), trees(to)]);
  const paths = [...new Set([...before.keys(), ...after.keys()])].toSorted();
  const steps = paths.map((path) => [path, versionOf(before.get(path)), versionOf(after.get(path))]);
  return sha256(JSON.stringify(steps.filter(([, old, current]) => old !== current)));
}

/** The newest commit of the base that `commit` contains. Null where there is no single one. */
export async function fetchForkPoint(api: GiteaApi, base: string, commit: string): Promise<string | null> {
  const [first, ...others] = parentsOutside(await commitsBeyond(api, base, commit));
  let newest = first;
  for (const other of others) {
    if (!newest || (await commitsBeyond(api, newest, other)).length === 0) continue;
    if ((await commitsBeyond(api, other, newest)).length > 0) return null;
    newest = other;
  }
  return newest ?? null;
}
