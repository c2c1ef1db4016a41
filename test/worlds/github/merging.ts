import { demand, may } from './accounts.ts';
import { latestStatuses } from './checks.ts';
import { commitNamed, makeCommit } from './commits.ts';
import { refuse } from './errors.ts';
import { diff, mergeTrees } from './git/diff.ts';
import { compare } from './git/graph.ts';
import { addEvent, branchTip, leaveQueue, moveBranch } from './pulls.ts';
import { BEHIND, demandsOn, unmetRule } from './rules.ts';
import type { Account, Commit, MergeMethod, Pull, Repo, Token } from './state.ts';

const NOT_MERGEABLE = 'Pull Request is not mergeable';

export const mergedTree = (onto: Commit, head: Commit) =>
  mergeTrees(compare(onto, head).mergeBase.tree, onto.tree, head.tree);

export function mergeabilityOf(repo: Repo, pull: Pull): string {
  if (pull.mergeable) return pull.mergeable;
  if (pull.state !== 'OPEN') return 'UNKNOWN';
  return mergedTree(commitNamed(repo, pull.base), pull.head) ? 'MERGEABLE' : 'CONFLICTING';
}

const STATUS_LAG_READS = 2;
const readsSince = new WeakMap<object, number>();

/** GitHub counts a required status some moments after it is set. The stand-in does so for the gate's own. */
function lagsBehindStatus(repo: Repo, pull: Pull): boolean {
  const isRequired = demandsOn(repo, pull.base).checks.some(({ context }) => context === 'headlock');
  const status = isRequired && latestStatuses(pull.head).find(({ context }) => context === 'headlock');
  if (!status) return false;
  readsSince.set(status, (readsSince.get(status) ?? 0) + 1);
  return readsSince.get(status) <= STATUS_LAG_READS;
}

export function mergeStateOf(repo: Repo, pull: Pull): string {
  const mergeability = mergeabilityOf(repo, pull);
  if (mergeability !== 'MERGEABLE') return mergeability === 'UNKNOWN' ? 'UNKNOWN' : 'DIRTY';
  const unmet = unmetRule(repo, pull);
  if (unmet) return unmet === BEHIND ? 'BEHIND' : 'BLOCKED';
  if (lagsBehindStatus(repo, pull)) return 'BLOCKED';
  return pull.head.suites.some((suite) => suite.conclusion === 'FAILURE') ? 'UNSTABLE' : 'CLEAN';
}

/** Replays the head's own commits on another. */
export function rebased(repo: Repo, head: Commit, onto: Commit, by: Account): Commit {
  const own = compare(onto, head).ahead.filter((commit) => commit.parents.length === 1);
  return own.reduce((tip, commit) => {
    const tree =
      mergeTrees(commit.parents[0].tree, tip.tree, commit.tree) ?? refuse(405, "This branch can't be rebased");
    return Object.assign(makeCommit(repo, [tip], tree, { by, message: commit.message }), { author: commit.author });
  }, onto);
}

/** The commit that merging the change would land. */
export function combine(
  repo: Repo,
  pull: Pull,
  onto: Commit,
  method: MergeMethod,
  by: Account,
  message?: string,
): Commit {
  const tree = mergedTree(onto, pull.head) ?? refuse(405, NOT_MERGEABLE);
  if (method === 'rebase') return rebased(repo, pull.head, onto, by);
  if (method === 'merge') {
    message ??= `Merge pull request #${pull.number} from ${pull.fork?.owner ?? repo.owner}/${pull.branch}\n\n${pull.title}`;
    return makeCommit(repo, [onto, pull.head], tree, { by, message, signed: 'github' });
  }
  const messages = compare(onto, pull.head).ahead.map((commit) => commit.message);
  message ??= [`${pull.title} (#${pull.number})`, ...messages].join('\n\n');
  return makeCommit(repo, [onto], tree, { by: pull.author ?? by, message, signed: 'github' });
}

/** Moves the base to `commit`, and marks the change merged. */
export function land(repo: Repo, pull: Pull, commit: Commit, by: Account, cause = 'pr_merge') {
  const at = repo.clock.now;
  const baseCommit = commitNamed(repo, pull.base);
  for (const landed of compare(baseCommit, commit).ahead) if (!landed.pulls.includes(pull)) landed.pulls.push(pull);
  leaveQueue(repo, pull, by, 'merged');
  Object.assign(pull, { state: 'MERGED', closedAt: at, merged: { by, at, commit }, baseCommit });
  addEvent(repo, pull, 'MergedEvent', by, { commit, mergeRefName: pull.base });
  addEvent(repo, pull, 'ClosedEvent', by);
  moveBranch(repo, pull.base, commit, by, cause);
}

export function mergePull(
  repo: Repo,
  pull: Pull,
  by: Account,
  method: MergeMethod = 'merge',
  message?: string,
): Commit {
  if (pull.state !== 'OPEN') refuse(405, NOT_MERGEABLE);
  const commit = combine(repo, pull, commitNamed(repo, pull.base), method, by, message);
  land(repo, pull, commit, by);
  return commit;
}

function changedWorkflow(repo: Repo, { base, head }: Pull): string | undefined {
  const before = compare(commitNamed(repo, base), head).mergeBase.tree;
  return diff(before, head.tree).find(({ path }) => path.startsWith('.github/workflows/'))?.path;
}

/** What a merge and a place in the queue both need. */
export function demandReady(repo: Repo, pull: Pull, token: Token, expectedHead?: string) {
  if (pull.state !== 'OPEN') refuse(405, NOT_MERGEABLE);
  if ((expectedHead && expectedHead !== pull.head.oid) || branchTip(repo, pull) !== pull.head)
    refuse(409, 'Head branch was modified. Review and try the merge again.');
  if (pull.isDraft) refuse(405, 'Pull Request is still a draft');
  if (mergeabilityOf(repo, pull) === 'CONFLICTING') refuse(405, NOT_MERGEABLE);
  const unmet = unmetRule(repo, pull, token);
  if (unmet) refuse(405, unmet);
  const workflow = token.app && !may(token, repo, 'workflows', 'write') && changedWorkflow(repo, pull);
  if (workflow)
    refuse(
      403,
      `refusing to allow a GitHub App to create or update workflow \`${workflow}\` without \`workflows\` permission`,
    );
}

/** A merge through the API, which the base's rules can stop. */
export function requestMerge(repo: Repo, pull: Pull, token: Token, { head, method = 'merge', title, body }): Commit {
  demand(token, repo, 'contents', 'write');
  demandReady(repo, pull, token, head);
  if (demandsOn(repo, pull.base, token).queue) refuse(405, 'Changes must be made through the merge queue');
  if (pull.stack) refuse(405, 'Stacked pull requests must be merged with the asynchronous merge endpoint');
  if (!repo.mergeMethods.includes(method)) refuse(405, `${method} merges are not allowed on this repository.`);
  const message = title || body ? [title ?? pull.title, body].filter(Boolean).join('\n\n') : undefined;
  return mergePull(repo, pull, token.account, method, message);
}
