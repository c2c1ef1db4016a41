import { posix } from 'node:path';
import { isNote, type Listing, withoutExtension } from './folder.ts';
import type { Link } from './links.ts';
import type { Note } from './notes.ts';

/** The path that a link leads to. `outside` is beyond the folder, where nothing can be checked. */
export type Resolve = (link: Link, from: string) => { readonly path: string } | 'outside' | 'nowhere';

/** Names compare as Obsidian compares them: whatever their letter case or Unicode form. */
export function folded(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

export function leavesFolder(path: string): boolean {
  return path === '..' || path.startsWith('../');
}

export function resolverFor({ files, folders }: Listing, notes: readonly Note[]): Resolve {
  const byPath = new Map<string, string>();
  const byName = new Map<string, string>();
  const claim = (names: Map<string, string>, name: string, path: string): void => {
    if (!names.has(folded(name))) names.set(folded(name), path);
  };
  for (const path of [...files, ...folders, '.']) claim(byPath, path, path);
  for (const { id, path } of notes) if (id) claim(byName, id.value, path);
  // A file answers to every ending of its path, and the one nearest the root wins.
  for (const path of files.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    const parts = (isNote(path) ? withoutExtension(path) : path).split('/');
    parts.forEach((_part, start) => claim(byName, parts.slice(start).join('/'), path));
  }
  for (const { aliases, path } of notes) for (const alias of aliases) claim(byName, alias, path);

  return ({ kind, target }, from) => {
    const near = posix.join(target.startsWith('/') ? '.' : posix.dirname(from), target).replace(/\/$/, '');
    if (leavesFolder(near)) return 'outside';
    const named = byName.get(folded(withoutExtension(target)));
    const exact = kind === 'path' || target.includes('/') || isNote(target) ? byPath.get(folded(near)) : undefined;
    const path = exact ?? byPath.get(folded(`${near}.md`)) ?? named;
    return path === undefined ? 'nowhere' : { path };
  };
}

function depthOf(path: string): number {
  return path.split('/').length;
}
