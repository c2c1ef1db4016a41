import { HeadlockError } from '../errors.ts';

export type KeyPath = readonly PropertyKey[];

/** Something wrong in a document, located by its keys. */
export interface KeyProblem {
  readonly path: KeyPath;
  readonly message: string;
  readonly suggestion: string;
}

/** Something wrong in a file that a user wrote, located for an editor. */
export interface Problem {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly message: string;
  readonly suggestion: string;
}

export function formatProblem({ file, line, column, message, suggestion }: Problem): string {
  return `${file}:${line}:${column}: ${message} ${suggestion}`;
}

export function formatKeyPath(path: KeyPath): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index > 0 ? '.' : ''}${String(key)}`))
    .join('');
}

export class InvalidDocument extends HeadlockError {
  override readonly name: string = 'InvalidDocument';
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems.map(formatProblem).join('\n'), 'Correct the file and try again.');
    this.problems = problems;
  }
}
