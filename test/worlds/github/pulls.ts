import type { Files } from '../world.ts';
import { accountOf, type Who } from './accounts.ts';
import { type CommitOptions, commitFiles, commitNamed } from './commits.ts';
import { diff, type FileChange } from './git/diff.ts';
import { compare } from './git/graph.ts';
import { type Account, type Activity, type Commit, nextId, type Pull, type Repo } from './state.ts';

export const MAX_FILES = 3000;
export const MAX_COMMITS = 250;

export type OpenOptions = CommitOptions & {
  base?: string;
  branch?: string;
  title?: string;
  body?: string;
  draft?: boolean;
  fork?: boolean;
};

export function openPull(repo: Repo, files: Files, options: OpenOptions = {}): Pull {
  const number = repo.pulls.length + 1;
  const { base = repo.defaultBranch, branch = `change-${number}`, title = `Change ${number}`, fork } = options;
  const author = accountOf(repo.site, options.by ?? 'coder');
  const baseCommit = commitNamed(repo, base);
  const parent = (!fork && repo.branches.get(branch)) || baseCommit;
  const head = files
    ? commitFiles(repo, parent, files, { ...options, by: author, message: options.message ?? title })
    : parent;
  if (!fork && files) moveBranch(repo, branch, head, author);
  const pull: Pull = {
    number,
    title,
    body: options.body ?? '',
    author,
    state: 'OPEN',
    isDraft: options.draft ?? false,
    branch,
    fork: fork
      ? { owner: author.login, tip: head, activity: [activityOf(repo, { branch, after: head, by: author })] }
      : null,
    head,
    lagging: false,
    base,
    baseCommit,
    testMerge: { of: baseCommit.oid + head.oid, shownFrom: 0 },
    createdAt: repo.clock.now,
    updatedAt: repo.clock.now,
    closedAt: null,
    merged: null,
    labels: [],
    reviews: [],
    reviewRequests: [],
    comments: [],
    threads: [],
    timeline: [],
    stack: null,
  };
  repo.pulls.push(pull);
  head.pulls.push(pull);
  if (!fork) repo.pullsByBranch.set(branch, [...(repo.pullsByBranch.get(branch) ?? []), pull]);
  return pull;
}

export const branchTip = (repo: Repo, pull: Pull) => pull.fork?.tip ?? repo.branches.get(pull.branch);
const isRewrite = (before: Commit, after: Commit) => compare(before, after).behind.length > 0;

/** Adds to the timeline, at the clock's present time. */
export function addEvent(repo: Repo, pull: Pull, type: string, by: Who, fields = {}) {
  const actor = accountOf(repo.site, by);
  pull.timeline.push({ id: nextId(repo.site), type, actor, createdAt: repo.clock.now, ...fields });
  pull.updatedAt = repo.clock.now;
}

function activityOf(repo: Repo, move: Omit<Activity, 'id' | 'type' | 'at'>, cause = 'push'): Activity {
  const { before, after } = move;
  const moved = () => (isRewrite(before, after) ? 'force_push' : cause);
  const type = !after ? 'branch_deletion' : before ? moved() : 'branch_creation';
  return { ...move, id: nextId(repo.site), type, at: repo.clock.now };
}

/** Creates, moves or (with no commit) deletes a branch. Its open pull requests follow. */
export function moveBranch(repo: Repo, branch: string, after: Commit | undefined, by: Account, cause = 'push') {
  const before = repo.branches.get(branch);
  if (after) repo.branches.set(branch, after);
  else repo.branches.delete(branch);
  repo.activity.push(activityOf(repo, { branch, before, after, by }, cause));
  for (const pull of repo.pullsByBranch.get(branch) ?? []) {
    if (after) followBranch(repo, pull, by);
    else if (pull.state === 'OPEN') closePull(repo, pull, by);
  }
}

export function followBranch(repo: Repo, pull: Pull, by: Account) {
  const [beforeCommit, afterCommit] = [pull.head, branchTip(repo, pull)];
  if (pull.state !== 'OPEN' || pull.lagging || beforeCommit === afterCommit) return;
  if (isRewrite(beforeCommit, afterCommit))
    addEvent(repo, pull, 'HeadRefForcePushedEvent', by, { beforeCommit, afterCommit });
  leaveQueue(repo, pull, by, 'manual');
  afterCommit.pulls.push(pull);
  Object.assign(pull, { head: afterCommit, baseCommit: commitNamed(repo, pull.base), updatedAt: repo.clock.now });
}

export function pushTo(repo: Repo, pull: Pull, commit: Commit, by: Account) {
  if (!pull.fork) return moveBranch(repo, pull.branch, commit, by);
  pull.fork.activity.push(activityOf(repo, { branch: pull.branch, before: pull.fork.tip, after: commit, by }));
  pull.fork.tip = commit;
  followBranch(repo, pull, by);
}

export function closePull(repo: Repo, pull: Pull, by: Account) {
  leaveQueue(repo, pull, by, 'manual');
  Object.assign(pull, { state: 'CLOSED', closedAt: repo.clock.now });
  addEvent(repo, pull, 'ClosedEvent', by);
}

export const queueOf = (repo: Repo, base: string) => repo.queue.filter((entry) => entry.pull.base === base);
export const entryOf = (repo: Repo, pull: Pull) => repo.queue.find((entry) => entry.pull === pull);

/** Unless it merged, the groups behind it contained it, and are void. */
export function leaveQueue(repo: Repo, pull: Pull, by: Account, reason: string) {
  const entry = entryOf(repo, pull);
  if (!entry) return;
  const line = queueOf(repo, pull.base);
  for (const each of reason === 'merged' ? [entry] : line.slice(line.indexOf(entry))) {
    if (each.group) repo.branches.delete(each.group.branch);
    each.group = null;
  }
  repo.queue.splice(repo.queue.indexOf(entry), 1);
  addEvent(repo, pull, 'RemovedFromMergeQueueEvent', by, { enqueuer: entry.enqueuer, beforeCommit: pull.head, reason });
}

const contents = new WeakMap<Pull, { key: string; files: FileChange[]; commits: Commit[] }>();

/** All its files and commits, before any cap. */
export function contentOf(pull: Pull) {
  const key = pull.baseCommit.oid + pull.head.oid;
  if (contents.get(pull)?.key !== key) {
    const { mergeBase, ahead } = compare(pull.baseCommit, pull.head);
    const known = ahead.filter((commit) => pull.listedFirst?.includes(commit));
    contents.set(pull, {
      key,
      files: diff(mergeBase.tree, pull.head.tree),
      commits: [...new Set([...known, ...ahead])],
    });
  }
  return contents.get(pull);
}
