// Gitea's API gives no modes and no patch between two commits, so both come from comparing whole trees.
import { sha256 } from '../../core/digest.ts';
import type { ChangedFile, Patches, Review, SpecialFile } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { type Modes, specialFilesOf } from '../collecting.ts';
import { expectShape } from '../http/client.ts';
import type { GiteaApi } from './api.ts';
import { commitsBeyond, type Pull, parentsOutside } from './pull.ts';
import { readTree, type TreeEntry } from './repository.ts';

async function leavesOf(api: GiteaApi, repo: string, commit: string): Promise<Map<string, TreeEntry>> {
  const entries = await readTree(api, repo, expectShape(Sha, commit), true);
  return new Map(entries.filter(({ type }) => type !== 'tree').map((entry) => [entry.path, entry]));
}

export async function fileKindsOf(
  api: GiteaApi,
  repo: string,
  pull: Pull,
  files: readonly ChangedFile[],
): Promise<SpecialFile[]> {
  const modesAt = async (commit: string): Promise<Modes> =>
    new Map([...(await leavesOf(api, repo, commit))].map(([path, { mode }]) => [path, Number.parseInt(mode, 8)]));
  const [base, head] = await Promise.all([modesAt(pull.merge_base), modesAt(pull.head.sha)]);
  return specialFilesOf(files, base, head);
}

export async function patchesOf(
  api: GiteaApi,
  repo: string,
  pull: Pull,
  stale: readonly Review[],
): Promise<Patches | null> {
  const reviewed = await Promise.all(
    stale.map(async ({ sequence, commit }) => {
      // A reviewer can name any commit, so one that names the head and is stale was given before it arrived.
      if (!commit || commit === pull.head.sha || !Sha.safeParse(commit).success) return [];
      const forkPoint = await forkPointOf(api, pull.merge_base, commit);
      return forkPoint ? [{ review: sequence, commit, digest: await patchDigest(api, repo, forkPoint, commit) }] : [];
    }),
  );
  return reviewed.flat().length > 0
    ? { head: await patchDigest(api, repo, pull.merge_base, pull.head.sha), reviewed: reviewed.flat() }
    : null;
}

/** Identical means that every changed file goes from the same content and mode to the same content and mode. */
async function patchDigest(api: GiteaApi, repo: string, from: string, to: string): Promise<string> {
  const [before, after] = await Promise.all([leavesOf(api, repo, from), leavesOf(api, repo, to)]);
  const versionOf = (entry: TreeEntry | undefined): string => (entry ? `${entry.mode} ${entry.sha}` : '');
  const paths = [...new Set([...before.keys(), ...after.keys()])].toSorted();
  const steps = paths.map((path) => [path, versionOf(before.get(path)), versionOf(after.get(path))]);
  return sha256(JSON.stringify(steps.filter(([, old, current]) => old !== current)));
}

/** The newest commit of the base that `commit` contains. Null where there is no single one. */
async function forkPointOf(api: GiteaApi, base: string, commit: string): Promise<string | null> {
  const [first, ...others] = parentsOutside(await commitsBeyond(api, base, commit));
  let newest = first;
  for (const other of others) {
    if (!newest || (await commitsBeyond(api, newest, other)).length === 0) continue;
    if ((await commitsBeyond(api, other, newest)).length > 0) return null;
    newest = other;
  }
  return newest ?? null;
}
