import type { Commit } from '../state.ts';

const [BASE, HEAD, BOTH] = [1, 2, 3];

function newestOf(commits: Iterable<Commit>): Commit {
  return [...commits].reduce((a, b) => (a.order > b.order ? a : b));
}

/** The merge base, and the commits that only one side has, oldest first. Walks no further back than it must. */
export function compare(base: Commit, head: Commit) {
  const frontier = new Map<Commit, number>([[base, BASE]]);
  frontier.set(head, (frontier.get(head) ?? 0) | HEAD);
  const [ahead, behind]: Commit[][] = [[], []];
  while ([...frontier.values()].some((sides) => sides !== BOTH)) {
    const commit = newestOf(frontier.keys());
    const sides = frontier.get(commit);
    if (sides !== BOTH) (sides === HEAD ? ahead : behind).push(commit);
    frontier.delete(commit);
    for (const parent of commit.parents) frontier.set(parent, (frontier.get(parent) ?? 0) | sides);
  }
  const unique = new Set([...ahead, ...behind]);
  const shared = [base, head, ...[...unique].flatMap((commit) => commit.parents)].filter((each) => !unique.has(each));
  const status = [
    ['identical', 'behind'],
    ['ahead', 'diverged'],
  ][Math.sign(ahead.length)][Math.sign(behind.length)];
  return { mergeBase: newestOf(shared), ahead: ahead.reverse(), behind: behind.reverse(), status };
}

const histories = new WeakMap<Commit, Commit[]>();

/** The commit and all its ancestors, newest first. */
export function historyOf(tip: Commit): Commit[] {
  if (!histories.has(tip)) {
    const found = new Set([tip]);
    for (const commit of found) for (const parent of commit.parents) found.add(parent);
    histories.set(
      tip,
      [...found].sort((a, b) => b.order - a.order),
    );
  }
  return histories.get(tip);
}
