// The conditions on a pull request's size.
import type { ChangedFile } from '../evidence/evidence.ts';
import { failed, type Outcome, passed } from '../result.ts';
import type { GlobRole } from '../text/glob.ts';
import { countOf, listOf } from '../text/phrases.ts';

/** A forge counts no lines in what it takes to be binary, and one NUL byte in a script is enough for that. */
export function isUncounted({ additions, deletions, noLinesChanged }: ChangedFile): boolean {
  return additions + deletions === 0 && !noLinesChanged;
}

export function withinFiles(files: readonly ChangedFile[], limit: number): Outcome {
  return within(files.length, limit, 'file', 'too-many-files');
}

/** An unknown size fails a permission's limit, and never switches a guard off. */
export function withinLines(files: readonly ChangedFile[], limit: number, role: GlobRole): Outcome {
  const lines = files.reduce((sum, file) => sum + file.additions + file.deletions, 0);
  const counted = within(lines, limit, 'line', 'too-many-lines');
  const unsized = counted.status === 'passed' && unknownSize(files);
  if (!unsized) return counted;
  return role === 'guard' ? passed(unsized.message) : unsized;
}

/** Null where every file's lines were counted. */
export function unknownSize(files: readonly ChangedFile[]): Outcome | null {
  const uncounted = files.filter(isUncounted).map(({ path }) => path);
  if (uncounted.length === 0) return null;
  const message = `The forge counted no lines in ${listOf(uncounted)}, so the size is not known.`;
  return failed('size-unknown', message, 'Move those files to a pull request that a person reviews.');
}

function within(size: number, limit: number, noun: string, code: string): Outcome {
  const message = `The pull request changes ${countOf(size, noun)}; the limit is ${limit}.`;
  return size <= limit ? passed(message) : failed(code, message, 'Split the pull request.');
}
