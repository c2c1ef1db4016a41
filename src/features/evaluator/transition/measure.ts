import pLimit from 'p-limit';
import { HeadlockError } from '../../../core/errors.ts';
import type { Measurement, Occurrences } from '../core/evidence.ts';
import { pathGlobs } from '../../../core/text/glob.ts';
import { findLive, newAllowance } from './live-code.ts';

const MAX_FILES = 300;
const MAX_CHARACTERS = 32 * 1024 * 1024;
const FILES_AT_ONCE = 16;
const FILES_NAMED = 3;

export interface Transition {
  readonly add: readonly string[];
  readonly remove: readonly string[];
  /** Without these, the changed files are in scope. */
  readonly paths?: readonly string[] | undefined;
  /** Set by a work unit, which allows no change outside its paths. */
  readonly isConfined?: boolean;
}

/** The two sides of a change, on a forge or in a checkout. A file that a side lacks reads as null. */
export interface Sides {
  /** Both names of a renamed file. */
  readonly changed: readonly string[];
  readonly before: (path: string) => Promise<string | null>;
  readonly after: (path: string) => Promise<string | null>;
  /** Every file of the side after. */
  readonly list: () => Promise<readonly string[]>;
}

/** Counts the texts on both sides. Throws HeadlockError if a file in scope cannot be read with certainty. */
export async function measure(transition: Transition, sides: Sides): Promise<Measurement> {
  const { add, remove, paths, isConfined } = transition;
  const texts = [...add, ...remove];
  const changed = new Set(sides.changed);
  const time = newAllowance();
  const countsIn = async (path: string, side: string, source: string | null): Promise<number[]> =>
    (await findLive({ path, name: `${path} ${side}`, source: source ?? '' }, texts, time)).map(({ length }) => length);

  const files: { path: string; before: number[]; after: number[] }[] = [];
  for (const { path, old, current } of await readVersions(await filesInScope(transition, sides), changed, sides)) {
    const after = await countsIn(path, 'after the change', current);
    files.push({ path, after, before: changed.has(path) ? await countsIn(path, 'before the change', old) : after });
  }

  const occurrences = texts.map((text, index): Occurrences => {
    const total = (side: 'before' | 'after'): number => files.reduce((sum, file) => sum + (file[side][index] ?? 0), 0);
    const holders = files.filter(({ after }) => after[index]).map(({ path }) => path);
    return { text, before: total('before'), after: total('after'), in: holders.slice(0, FILES_NAMED) };
  });
  const isInScope = scopeOf(paths);
  return {
    files: files.length,
    add: occurrences.slice(0, add.length),
    remove: occurrences.slice(add.length),
    outside: isConfined ? [...changed].filter((path) => !isInScope(path)) : [],
  };
}

export function scopeOf(paths: Transition['paths']): (path: string) => boolean {
  return paths ? pathGlobs(paths) : () => true;
}

async function filesInScope({ paths, remove }: Transition, { changed, list }: Sides): Promise<string[]> {
  // An unchanged file cannot make a count rise, but it can still hold what must go.
  const mayNameOthers = paths?.some((glob) => /[*?[{]/.test(glob) || !changed.includes(glob));
  const others = remove.length > 0 && mayNameOthers ? await list() : [];
  const files = [...new Set([...changed, ...others])].filter(scopeOf(paths));
  if (files.length > MAX_FILES)
    throw new HeadlockError(
      `There are ${files.length} files in scope, and a transition reads at most ${MAX_FILES}.`,
      'Narrow the paths.',
    );
  return files;
}

/** All reading comes first, so that no request waits for a parser. An unchanged file is read once. */
async function readVersions(
  paths: readonly string[],
  changed: ReadonlySet<string>,
  { before, after }: Sides,
): Promise<{ path: string; old: string | null; current: string | null }[]> {
  const limit = pLimit(FILES_AT_ONCE);
  let characters = 0;
  const versions = limit.map(paths, async (path) => {
    const [old, current] = await Promise.all([changed.has(path) ? before(path) : null, after(path)]);
    if (old === null && current === null)
      throw new HeadlockError(`${path} is listed, but neither side has it.`, 'Give the file a UTF-8 name.');
    characters += (old?.length ?? 0) + (current?.length ?? 0);
    if (characters > MAX_CHARACTERS)
      throw new HeadlockError('The files in scope are over the limit of 32 MB together.', 'Narrow the paths.');
    return { path, old, current };
  });
  return versions.finally(() => limit.clearQueue());
}
