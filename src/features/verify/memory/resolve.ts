import { posix } from 'node:path';
import { isNote, type FolderListing, withoutExtension } from './folder.ts';
import type { FrontMatter } from './front-matter.ts';
import type { NoteLink } from './links.ts';

/** Names compare as Obsidian compares them: whatever their letter case or Unicode form. */
export function folded(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

export function leavesFolder(path: string): boolean {
  return path === '..' || path.startsWith('../');
}

/** All that a link can name. An id comes before a file's name, and that before an alias. */
export class Targets {
  readonly #byPath = new Map<string, string>();
  readonly #byId = new Map<string, string>();
  readonly #byName = new Map<string, string>();

  constructor({ files, folders }: FolderListing) {
    for (const path of [...files, ...folders, '.']) claim(this.#byPath, path, path);
    // A file matches every ending of its path, and the one nearest the root wins.
    const parted = files.map((path) => ({ path, parts: withoutExtension(path).split('/') }));
    for (const { path, parts } of parted.sort((a, b) => a.parts.length - b.parts.length))
      parts.forEach((_part, start) => claim(this.#byName, parts.slice(start).join('/'), path));
  }

  addNote(path: string, { id, aliases }: FrontMatter): void {
    if (id) claim(this.#byId, id.value, path);
    for (const alias of aliases) claim(this.#byName, alias, path);
  }

  /** `outside` is beyond the folder, where nothing can be checked. */
  resolve({ kind, target }: NoteLink, from: string): { readonly path: string } | 'outside' | 'nowhere' {
    const name = folded(withoutExtension(target));
    const isBare = kind === 'name' && !target.includes('/') && !isNote(target);
    const identified = this.#byId.get(name);
    if (isBare && identified) return { path: identified };
    const near = posix.join(target.startsWith('/') ? '.' : posix.dirname(from), target).replace(/\/$/, '');
    if (leavesFolder(near)) return 'outside';
    const exact = isBare ? undefined : this.#byPath.get(folded(near));
    const path = exact ?? this.#byPath.get(folded(`${near}.md`)) ?? identified ?? this.#byName.get(name);
    return path === undefined ? 'nowhere' : { path };
  }
}

function claim(names: Map<string, string>, name: string, path: string): void {
  const key = folded(name);
  if (!names.has(key)) names.set(key, path);
}
