import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { sha256 } from '../../../core/digest.ts';
import { HeadlockError } from '../../../core/errors.ts';
import { MEGABYTE, refuseOver } from '../../../system/files.ts';

export const INDEX_FILE = '.memory/index.sqlite';
export const RECEIPTS_FILE = '.memory/receipts.jsonl';

export const MAX_NOTE_MEGABYTES = 4;
/** A key, a trust file or a witness file. */
export const MAX_DOCUMENT_MEGABYTES = 4;
/** The index or the receipts. */
export const MAX_STORE_MEGABYTES = 256;
const MAX_HASHED_MEGABYTES = 2048;

const NOT_NOTES = new Set(['.git', '.memory', '.obsidian', '.trash', 'node_modules']);
const NOTE_NAME = /\.(md|markdown)$/i;

export interface FolderListing {
  /** Paths from the root, with `/` between folders, in a fixed order. */
  readonly files: readonly string[];
  readonly folders: readonly string[];
}

export interface HashedFile {
  readonly path: string;
  readonly sha256: string;
}

export function listFolder(root: string): FolderListing {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory())
    throw new HeadlockError(`${root} is not a folder.`, 'Name the folder that holds the notes.');
  const [files, folders]: [string[], string[]] = [[], []];
  const visit = (prefix: string): void => {
    for (const entry of readdirSync(`${root}/${prefix}`, { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (NOT_NOTES.has(entry.name)) continue;
      if (entry.isFile()) files.push(path);
      else if (entry.isDirectory()) {
        folders.push(path);
        visit(`${path}/`);
      } else throw new HeadlockError(`${path} is a link or a special file.`, 'Replace it with a file, or remove it.');
    }
  };
  visit('');
  return { files: files.sort(), folders };
}

export function isNote(path: string): boolean {
  return NOTE_NAME.test(path);
}

export function withoutExtension(path: string): string {
  return path.replace(NOTE_NAME, '');
}

/** The digest that a receipt records: of every note's path and bytes. The index and attachments are not in it. */
export function stateOf(notes: readonly HashedFile[]): string {
  return sha256(notes.map((note) => `${note.sha256} ${note.path}\0`).join(''));
}

export function readState(root: string): string {
  const paths = listFolder(root).files.filter(isNote);
  return stateOf(paths.map((path) => ({ path, sha256: readListed(root, path).sha256 })));
}

/** `bytes` is null for a file that is too large for a note, which is hashed in pieces. */
export function readListed(root: string, path: string): { sha256: string; bytes: Buffer | null } {
  const file = openSync(`${root}/${path}`, 'r');
  try {
    const { size } = fstatSync(file);
    refuseOver(MAX_HASHED_MEGABYTES, size, path);
    const bytes = size > MAX_NOTE_MEGABYTES * MEGABYTE ? null : readFileSync(file);
    return { sha256: bytes ? sha256(bytes) : digestInPieces(file), bytes };
  } finally {
    closeSync(file);
  }
}

function digestInPieces(file: number): string {
  const hash = createHash('sha256');
  const piece = Buffer.allocUnsafe(MEGABYTE);
  for (let count = readSync(file, piece); count > 0; count = readSync(file, piece))
    hash.update(piece.subarray(0, count));
  return hash.digest('hex');
}
