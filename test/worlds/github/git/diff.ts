import { type Edit, edited, entryAt, isBinary, isTree, type Leaf, type Tree } from './tree.ts';

export type FileChange = { path: string; previousPath?: string; before?: Leaf; after?: Leaf };

const CONTEXT = 3;
const RENAME_PAIRS = 10_000;

const same = (a, b) => a === b || (a?.oid !== undefined && a.oid === b?.oid && a.mode === b.mode);
const linesOf = (leaf?: Leaf) => leaf?.content.match(/[^\n]*\n|[^\n]+/g) ?? [];

function* changedPaths(from?: Tree, to?: Tree, prefix = ''): Generator<FileChange> {
  for (const name of new Set([...(from?.keys() ?? []), ...(to?.keys() ?? [])])) {
    const pair = [from?.get(name), to?.get(name)];
    if (same(pair[0], pair[1])) continue;
    const [before, after] = pair.map((entry) => (isTree(entry) ? undefined : entry));
    if (before || after) yield { path: prefix + name, before, after };
    const [oldTree, newTree] = pair.map((entry) => (isTree(entry) ? entry : undefined));
    if (oldTree || newTree) yield* changedPaths(oldTree, newTree, `${prefix}${name}/`);
  }
}

function similar(before: Leaf, after: Leaf): boolean {
  const old = new Set(linesOf(before));
  const kept = linesOf(after).filter((line) => old.has(line));
  return kept.join('').length * 2 > Math.max(before.content.length, after.content.length);
}

/** Sorted by path. As in git, a file that keeps over half of a deleted one is its rename. */
export function diff(from: Tree | undefined, to: Tree): FileChange[] {
  const changes = new Set(changedPaths(from, to));
  const added = [...changes].filter((change) => !change.before);
  const deleted = new Map<string, FileChange[]>();
  for (const change of changes) {
    if (change.after) continue;
    if (!deleted.has(change.before.oid)) deleted.set(change.before.oid, []);
    deleted.get(change.before.oid).push(change);
  }
  function rename(change: FileChange, source?: FileChange) {
    if (source && changes.delete(source)) Object.assign(change, { previousPath: source.path, before: source.before });
  }
  for (const change of added) rename(change, deleted.get(change.after.oid)?.pop());
  const left = [...deleted.values()].flat();
  for (const change of added.length * left.length <= RENAME_PAIRS ? added : []) {
    const isSource = (source) => !change.before && changes.has(source) && similar(source.before, change.after);
    rename(change, left.find(isSource));
  }
  return [...changes].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Merges whole files: null where both sides changed one differently. */
export function mergeTrees(base: Tree, ours: Tree, theirs: Tree): Tree | null {
  const edits: Edit[] = [];
  for (const { path, before, after } of changedPaths(base, theirs)) {
    const current = entryAt(ours, path);
    if (!same(current, before) && !same(current, after)) return null;
    edits.push([path, after]);
  }
  return edited(ours, edits);
}

/** One hunk, from the first line that differs to the last. */
export function hunkOf({ before, after }: FileChange): { additions: number; deletions: number; patch?: string } {
  if (before?.oid === after?.oid || isBinary(before) || isBinary(after)) return { additions: 0, deletions: 0 };
  const [old, now] = [linesOf(before), linesOf(after)];
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [removed, added] = [old, now].map((lines) => lines.slice(head, lines.length - tail));
  const above = old.slice(Math.max(0, head - CONTEXT), head);
  const below = old.slice(old.length - tail).slice(0, CONTEXT);
  function range(lines: string[]) {
    const count = above.length + lines.length + below.length;
    return `${count === 0 ? 0 : head - above.length + 1}${count === 1 ? '' : `,${count}`}`;
  }
  const marked = (mark: string, lines: string[]) =>
    lines.map((line) => mark + (line.endsWith('\n') ? line.slice(0, -1) : `${line}\n\\ No newline at end of file`));
  const rows = [marked(' ', above), marked('-', removed), marked('+', added), marked(' ', below)].flat();
  const patch = rows.length > 0 ? [`@@ -${range(removed)} +${range(added)} @@`, ...rows].join('\n') : undefined;
  return { additions: added.length, deletions: removed.length, patch };
}

/** A file's part of `git diff`. */
export function diffText(change: FileChange): string {
  const { path, previousPath, before, after } = change;
  const rows = [`diff --git a/${previousPath ?? path} b/${path}`];
  if (!before) rows.push(`new file mode ${after.mode}`);
  else if (!after) rows.push(`deleted file mode ${before.mode}`);
  else if (before.mode !== after.mode) rows.push(`old mode ${before.mode}`, `new mode ${after.mode}`);
  if (previousPath) rows.push(`rename from ${previousPath}`, `rename to ${path}`);
  if (before?.oid !== after?.oid) {
    const ids = [before, after].map((leaf) => leaf?.oid.slice(0, 7) ?? '0000000').join('..');
    rows.push(`index ${ids}${before?.mode === after?.mode ? ` ${after.mode}` : ''}`);
  }
  const [from, to] = [before ? `a/${previousPath ?? path}` : '/dev/null', after ? `b/${path}` : '/dev/null'];
  const { patch } = hunkOf(change);
  if (patch) rows.push(`--- ${from}`, `+++ ${to}`, patch);
  else if (before?.oid !== after?.oid && (isBinary(before) || isBinary(after)))
    rows.push(`Binary files ${from} and ${to} differ`);
  return `${rows.join('\n')}\n`;
}
