import { RefusedInput } from '../../../system/limits.ts';

// None names the file at fault, so each says how its owner can find it.
const REFUSALS = {
  symlink: ['The input holds a symbolic link.', 'Replace it with a file; `find . -type l` lists them.'],
  submodule: ['The input holds a submodule, whose files cannot be checked.', 'Verify a folder that has none.'],
  'special-file': ['The input holds a pipe, socket or device.', 'Remove it; `find . ! -type f ! -type d` lists them.'],
  'private-key': [
    'The input holds a private key, or a file that is named like one.',
    "Move it out and replace the key; `grep -rl 'PRIVATE KEY' .` finds most.",
  ],
  'changed-while-copied': ['The input changed while it was copied.', 'Stop what writes to it, or verify a commit.'],
  'interrupted-transaction': [
    'The input is in the middle of a transaction: a SQLite write, a git operation or a seal.',
    'Finish it or roll it back, then try again.',
  ],
  'unreadable-database': [
    'The input holds a SQLite file that cannot be read.',
    'Rebuild it; `PRAGMA integrity_check` shows the damage.',
  ],
} as const;

export function refusal(code: keyof typeof REFUSALS): RefusedInput {
  const [message, next] = REFUSALS[code];
  return new RefusedInput(code, message, next);
}

/** The system's errors name the file, so only their code is passed on. */
export function withoutPath(error: unknown): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (!syscall) return error;
  if (code === 'ELOOP') return refusal('symlink');
  return new RefusedInput(
    'unreadable',
    `A file of the input cannot be copied (${code}).`,
    'Check that nothing is moving files, that all are readable and named in UTF-8, and that the disk has room.',
  );
}
