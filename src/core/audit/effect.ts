import parseDiff from 'parse-diff';

/**
 * Whether two series of git diffs add and remove the same lines. Context and line numbers change when a base moves, and
 * are left out. Two single diffs must agree line by line; of a longer series only each line's net count is known.
 */
export function haveSameEffect(judged: readonly string[], landed: readonly string[]): boolean {
  // Across several commits a file can change its name.
  const byPath = judged.length === 1 && landed.length === 1;
  const net = new Map<string, number>();
  const count = (diffs: readonly string[], sign: number): void => {
    for (const file of diffs.flatMap((diff) => parseDiff(diff))) {
      const add = (line: string, step: number): void => {
        const key = byPath ? `${file.from}\0${file.to}\0${line}` : line;
        net.set(key, (net.get(key) ?? 0) + step * sign);
      };
      if (byPath) add(`\0${file.oldMode === file.newMode ? '' : file.newMode}`, 1);
      // A file with no hunk is binary, and only its blob ids tell its versions apart.
      const [before, after] = (file.chunks.length === 0 && file.index?.[0]?.split('..')) || [];
      if (before && /[^0]/.test(before)) add(before.slice(0, 7), -1);
      if (after && /[^0]/.test(after)) add(after.slice(0, 7), 1);
      const edits = file.chunks
        .flatMap(({ changes }) => changes)
        .filter(({ type, content }) => type !== 'normal' && !content.startsWith('\\'));
      for (const [index, { type, content }] of edits.entries())
        add(byPath ? `${index}\0${content}` : content.slice(1), type === 'add' ? 1 : -1);
    }
  };
  count(judged, 1);
  count(landed, -1);
  return [...net.values()].every((sum) => sum === 0);
}
