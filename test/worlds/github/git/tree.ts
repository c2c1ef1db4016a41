import { createHash } from 'node:crypto';
import type { Files } from '../../world.ts';

/** A file, a symlink or a submodule. */
export type Leaf = { mode: string; oid: string; content: string };
/** Immutable, and shared between commits wherever nothing changed. */
export type Tree = Map<string, Tree | Leaf>;
export type Edit = [path: string, leaf: Leaf | undefined];

export const sha1 = (text: string) => createHash('sha1').update(text).digest('hex');
export const isTree = (entry): entry is Tree => entry instanceof Map;
export const modeOf = (entry: Tree | Leaf) => (isTree(entry) ? '040000' : entry.mode);
export const typeOf = (entry: Tree | Leaf) => (isTree(entry) ? 'tree' : entry.mode === '160000' ? 'commit' : 'blob');
export const isBinary = (leaf?: Leaf) => leaf?.content.includes('\0') ?? false;
export const byName = <T>([a]: [string, T], [b]: [string, T]) => (a < b ? -1 : 1);

export function editsOf(files: Files): Edit[] {
  return Object.entries(files).map(([path, file]) => {
    if (file === null) return [path, undefined];
    const { content, mode } = typeof file === 'string' ? { content: file, mode: '100644' } : file;
    const isCommitId = mode === '160000' && /^[0-9a-f]{40}$/.test(content);
    return [
      path,
      { mode, content, oid: isCommitId ? content : sha1(`blob ${Buffer.byteLength(content)}\0${content}`) },
    ];
  });
}

export function edited(root: Tree, edits: Edit[]): Tree {
  const copies = new Set<Tree>();
  function put(folder, [name, ...rest]: string[], leaf?: Leaf): Tree {
    const copy: Tree = copies.has(folder) ? folder : new Map(isTree(folder) ? folder : []);
    copies.add(copy);
    if (!leaf && rest.length > 0 && !isTree(copy.get(name))) return copy;
    const entry = rest.length > 0 ? put(copy.get(name), rest, leaf) : leaf;
    if (!entry || (isTree(entry) && entry.size === 0)) copy.delete(name);
    else copy.set(name, entry);
    return copy;
  }
  return edits.reduce((tree, [path, leaf]) => put(tree, path.split('/'), leaf), root);
}

export function entryAt(root: Tree, path: string): Tree | Leaf | undefined {
  const names = path.split('/').filter(Boolean);
  return names.reduce<Tree | Leaf | undefined>((entry, name) => (isTree(entry) ? entry.get(name) : undefined), root);
}

const treeIds = new WeakMap<Tree, string>();

export function oidOf(entry: Tree | Leaf): string {
  if (!isTree(entry)) return entry.oid;
  if (!treeIds.has(entry)) {
    const rows = [...entry].sort(byName).map(([name, child]) => `${modeOf(child)} ${name}\0${oidOf(child)}`);
    treeIds.set(entry, sha1(`tree ${rows.join('')}`));
  }
  return treeIds.get(entry);
}

export function* entriesOf(tree: Tree, recursive = false, prefix = ''): Generator<[string, Tree | Leaf]> {
  for (const [name, entry] of [...tree].sort(byName)) {
    yield [prefix + name, entry];
    if (recursive && isTree(entry)) yield* entriesOf(entry, true, `${prefix}${name}/`);
  }
}
