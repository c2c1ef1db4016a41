// Whether git diffs make the same change. Context and line numbers change when a base moves, and are left out.
import parseDiff from 'parse-diff';

interface FileEffect {
  readonly from?: string;
  readonly to?: string;
  readonly oldMode?: string;
  readonly newMode?: string;
  /** Blob ids, as short as git may print them. Absent where the content is unchanged, or the diff has none. */
  readonly before?: string;
  readonly after?: string;
  /** The added and removed lines in order, each with its sign. */
  readonly edits: readonly string[];
}

function effectsOf(diff: string): FileEffect[] {
  return parseDiff(diff).map(({ from, to, oldMode, newMode, index, chunks }) => {
    const [before, after] = index?.[0]?.split('..').map((id) => id.slice(0, 7)) ?? [];
    const edits = chunks
      .flatMap(({ changes }) => changes)
      .filter(({ type, content }) => type !== 'normal' && !content.startsWith('\\'))
      .map(({ content }) => content);
    return { from, to, oldMode, newMode, before, after, edits };
  });
}

/** The same lines are added and removed in the same order, and a file that starts alike ends alike. */
export function haveSameEffect(judged: string, landed: string): boolean {
  const keyOf = ({ from, to, oldMode, newMode, edits }: FileEffect): string =>
    JSON.stringify([from, to, oldMode === newMode ? '' : newMode, edits]);
  const expected = new Map(effectsOf(judged).map((file) => [keyOf(file), file]));
  const files = effectsOf(landed);
  return (
    files.length === expected.size &&
    files.every((file) => {
      const own = expected.get(keyOf(file));
      if (!own) return false;
      // A binary file has no lines, and only its blob ids tell its versions apart.
      return own.before === file.before ? own.after === file.after : file.edits.length > 0;
    })
  );
}

/** Taken together, the series leads each file from the same version to the same version as the whole does. */
export function addsUpTo(series: readonly string[], whole: string): boolean {
  const net = new Map<string, number>();
  const count = (diff: string, sign: number): void => {
    const add = (key: readonly unknown[], step: number): void => {
      const text = JSON.stringify(key);
      net.set(text, (net.get(text) ?? 0) + step * sign);
    };
    for (const { from, to, oldMode, newMode, before, after, edits } of effectsOf(diff)) {
      if (before === undefined) add([from, to, oldMode, newMode], 1);
      if (before && oldMode) add([from, oldMode, before], -1);
      if (after && newMode) add([to, newMode, after], 1);
      // Ids this short can be made to collide, so the lines must add up too.
      for (const line of edits) add([line.slice(1)], line.startsWith('+') ? 1 : -1);
    }
  };
  count(whole, -1);
  for (const diff of series) count(diff, 1);
  return [...net.values()].every((sum) => sum === 0);
}
