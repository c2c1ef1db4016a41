// What merging two commits would give. Gitea's API cannot say, so it is worked out from their trees and files.
import { diff3Merge } from 'node-diff3';
import * as z from 'zod';
import { expectCount } from '../collecting.ts';
import type { GiteaApi } from './api.ts';
import type { TreeEntry } from './repository.ts';
import { fetchForkPoint, type Leaves, type Trees, versionOf } from './trees.ts';

// Comparing lines takes quadratic time at worst. Past these limits nothing is proven.
const MAX_FILES = 20;
const MAX_BYTES = 500_000;
const MAX_LINES = 5000;

const Blob = z.object({ content: z.string().nullable() });

type Sides = readonly [ours: Leaves, forkPoint: Leaves, theirs: Leaves];

/** Null for a file that is too long, or is not regular text. */
async function readLines({ http, repoPath }: GiteaApi, entry: TreeEntry): Promise<string[] | null> {
  if (!entry.mode.startsWith('100') || entry.size > MAX_BYTES) return null;
  const { content } = await http.get(`${repoPath}/git/blobs/${entry.sha}`, Blob);
  // One character for each byte, so that equal text means equal bytes.
  const text = Buffer.from(content ?? '', 'base64').toString('latin1');
  expectCount(`bytes of ${entry.path}`, text.length, entry.size);
  const lines = text === '' ? [] : text.split(/(?<=\n)/);
  return text.includes('\0') || lines.length > MAX_LINES ? null : lines;
}

/** Null where it cannot be told. A file that one side lacks may have been renamed. */
async function mergeFile(api: GiteaApi, sides: Sides, path: string): Promise<{ text: string } | 'conflict' | null> {
  const [ours, original, theirs] = sides.map((side) => side.get(path));
  if (!ours || !theirs || ours.mode !== theirs.mode) return null;
  const [a, o, b] = await Promise.all([
    readLines(api, ours),
    original ? readLines(api, original) : [],
    readLines(api, theirs),
  ]);
  if (!a || !o || !b) return null;
  const regions = diff3Merge(a, o, b);
  return regions.some(({ conflict }) => conflict)
    ? 'conflict'
    : { text: regions.flatMap(({ ok }) => ok ?? []).join('') };
}

/** The version that a merge takes whole from one side. Null where each side changed the file in its own way. */
function wholeVersion([ours, original, theirs]: Sides, path: string): string | null {
  const [a, o, b] = [versionOf(ours.get(path)), versionOf(original.get(path)), versionOf(theirs.get(path))];
  if (a === o || a === b) return b;
  return b === o ? a : null;
}

function pathsIn(trees: readonly Leaves[]): string[] {
  return [...new Set(trees.flatMap((tree) => [...tree.keys()]))];
}

/** Whether both sides changed the same lines of a file. False proves nothing. */
export async function hasConflictingLines(
  api: GiteaApi,
  trees: Trees,
  commits: readonly [ours: string, forkPoint: string, theirs: string],
): Promise<boolean> {
  const sides = await Promise.all([trees(commits[0]), trees(commits[1]), trees(commits[2])]);
  const contested = pathsIn(sides).filter((path) => wholeVersion(sides, path) === null);
  const merged = await Promise.all(contested.slice(0, MAX_FILES).map((path) => mergeFile(api, sides, path)));
  return merged.includes('conflict');
}

/** Whether `commit` holds exactly what merging its two parents gives, with no conflict. False proves nothing. */
export async function isPlainMerge(
  api: GiteaApi,
  trees: Trees,
  commit: string,
  [first, second]: readonly [string, string],
): Promise<boolean> {
  const forkPoint = await fetchForkPoint(api, second, first);
  if (!forkPoint) return false;
  const [result, ...sides] = await Promise.all([trees(commit), trees(first), trees(forkPoint), trees(second)]);
  const doubtful = pathsIn([result, ...sides]).filter(
    (path) => wholeVersion(sides, path) !== versionOf(result.get(path)),
  );
  if (doubtful.length > MAX_FILES || doubtful.some((path) => wholeVersion(sides, path) !== null)) return false;
  const isMergedByLine = async (path: string): Promise<boolean> => {
    const entry = result.get(path);
    if (!entry || entry.mode !== sides[0].get(path)?.mode) return false;
    const [merged, lines] = await Promise.all([mergeFile(api, sides, path), readLines(api, entry)]);
    return merged !== null && merged !== 'conflict' && merged.text === lines?.join('');
  };
  return (await Promise.all(doubtful.map(isMergedByLine))).every(Boolean);
}
