import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { sha256 } from '../core/digest.ts';
import type { Finding } from './finding.ts';
import { type HashedFile, isNote, type Listing } from './folder.ts';
import { BadFrontMatter, type FrontMatter, readFrontMatter, splitNote } from './front-matter.ts';
import { linksIn } from './links.ts';

const MAX_NOTE_MEGABYTES = 4;
const EMPTY = readFrontMatter('');
const decoder = new TextDecoder();

/** What the checks need of a note. Its text is not kept, so memory does not grow with the notes' length. */
export interface Note extends HashedFile, FrontMatter {
  /** Why it could not be read, in which case it has no properties and no links. */
  readonly fault: Finding | null;
}

export function readNotes(root: string, { files }: Listing): Note[] {
  return files.filter(isNote).map((path) => {
    const bytes = readFileSync(`${root}/${path}`);
    return { path, sha256: sha256(bytes), ...contentOf(path, bytes) };
  });
}

function contentOf(path: string, bytes: Buffer): Omit<Note, keyof HashedFile> {
  const unread = (code: Finding['code'], message: string, line = 1): Omit<Note, keyof HashedFile> => ({
    ...EMPTY,
    fault: { path, line, code, message, key: path },
  });
  if (bytes.length > MAX_NOTE_MEGABYTES * 1024 ** 2)
    return unread('unreadable-note', `The note is over the limit of ${MAX_NOTE_MEGABYTES} MB. Split it.`);
  if (!isUtf8(bytes) || bytes.includes(0))
    return unread('unreadable-note', 'The note is not UTF-8 text. Save it as UTF-8.');
  try {
    const { yaml, body, bodyLine } = splitNote(decoder.decode(bytes).replace(/\r\n?/g, '\n'));
    const frontMatter = readFrontMatter(yaml);
    return detached({ ...frontMatter, links: [...frontMatter.links, ...linksIn(body, bodyLine)], fault: null });
  } catch (error) {
    if (!(error instanceof BadFrontMatter)) throw error;
    return unread('bad-front-matter', `The front matter cannot be read: ${error.message}`, error.line);
  }
}

/** A string that was cut from a note keeps the whole note in memory; a copy does not. */
function detached<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}
