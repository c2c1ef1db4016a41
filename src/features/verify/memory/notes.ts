import { decodeText, NotUtf8 } from '../../../core/text/encoding.ts';
import type { NoteFinding } from './finding.ts';
import { type HashedFile, isNote, type FolderListing, listFolder, MAX_NOTE_MEGABYTES, readListed } from './folder.ts';
import { BadFrontMatter, type FrontMatter, readFrontMatter, splitNote } from './front-matter.ts';
import { linksIn } from './links.ts';
import { Targets } from './resolve.ts';

const EMPTY = readFrontMatter('');

/** What the checks need of a note. Its text is not kept, so memory does not grow with the notes' length. */
export interface MemoryNote extends HashedFile, FrontMatter {
  /** Why it could not be read, in which case it has no properties and no links. */
  readonly fault: NoteFinding | null;
}

export interface Vault {
  readonly listing: FolderListing;
  readonly notes: readonly MemoryNote[];
  readonly targets: Targets;
}

export function readVault(root: string): Vault {
  const listing = listFolder(root);
  const targets = new Targets(listing);
  const notes = listing.files.filter(isNote).map((path) => {
    const { sha256, bytes } = readListed(root, path);
    const note = { path, sha256, ...contentOf(path, bytes, targets) };
    targets.addNote(path, note);
    return note;
  });
  return { listing, notes, targets };
}

function contentOf(path: string, bytes: Buffer | null, targets: Targets): Omit<MemoryNote, keyof HashedFile> {
  const unread = (code: NoteFinding['code'], message: string, line = 1): Omit<MemoryNote, keyof HashedFile> => ({
    ...EMPTY,
    fault: { path, line, code, message, key: path },
  });
  if (!bytes) return unread('unreadable-note', `The note is over the limit of ${MAX_NOTE_MEGABYTES} MB. Split it.`);
  try {
    const { yaml, body, bodyLine } = splitNote(
      decodeText(bytes, 'The note')
        .replace(/^\uFEFF/, '')
        .replace(/\r\n?/g, '\n'),
    );
    const frontMatter = readFrontMatter(yaml);
    // Only the links that lead nowhere yet are kept: a later note's id or alias may match them.
    const links = [...frontMatter.links, ...linksIn(body, bodyLine)].filter(
      (link) => targets.resolve(link, path) === 'nowhere',
    );
    // A string that was cut from a note keeps the whole note in memory; a copy does not.
    return structuredClone({ ...frontMatter, links, fault: null });
  } catch (error) {
    if (error instanceof NotUtf8) return unread('unreadable-note', `${error.message} ${error.next}`);
    if (!(error instanceof BadFrontMatter)) throw error;
    return unread('bad-front-matter', `The front matter cannot be read: ${error.message}`, error.line);
  }
}
