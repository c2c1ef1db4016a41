import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { sha256 } from '../core/digest.ts';
import { HeadlockError } from '../core/errors.ts';

export const INDEX_FILE = '.memory/index.sqlite';
export const RECEIPTS_FILE = '.memory/receipts.jsonl';

const NOT_NOTES = new Set(['.git', '.memory', '.obsidian', '.trash', 'node_modules']);
const NOTE_NAME = /\.(md|markdown)$/i;

export interface Listing {
  /** Paths from the root, with `/` between folders, in a fixed order. */
  readonly files: readonly string[];
  readonly folders: readonly string[];
}

export interface HashedFile {
  readonly path: string;
  readonly sha256: string;
}

export function listFolder(root: string): Listing {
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
  return stateOf(paths.map((path) => ({ path, sha256: sha256(readFileSync(`${root}/${path}`)) })));
}

/** A reader sees the old file or the new one, never a part. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, content, { flush: true });
  renameSync(draft, path);
}
