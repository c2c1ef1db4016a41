import { commitIdOf } from '../git-server.ts';
import type { Files } from '../world.ts';
import { accountOf, identityOf, type Who } from './accounts.ts';
import { edited, editsOf, type Leaf, oidOf, type Tree } from './git/tree.ts';
import { type Commit, nextId, type Repo } from './state.ts';

export type CommitOptions = {
  by?: Who;
  message?: string;
  /** Whom the commit names as its author, where that is not who pushes it. */
  author?: Who;
  /** `github` is a commit made through the API or the site, as Dependabot's are. */
  signed?: boolean | 'github' | 'invalid';
  /** The date that the commit claims. */
  date?: string;
};

export function makeCommit(repo: Repo, parents: Commit[], tree: Tree, options: CommitOptions): Commit {
  const { by = 'owner', author = by, message = 'Update files', signed, date } = options;
  const committer = accountOf(repo.site, signed === 'github' ? 'web-flow' : by);
  const order = nextId(repo.site);
  const pushedAt = repo.clock.tick();
  const commit: Commit = {
    oid: commitIdOf({ order, parents, tree, message }),
    order,
    parents,
    tree,
    message,
    author: identityOf(accountOf(repo.site, author)),
    committer:
      signed === 'github' ? { name: 'GitHub', email: 'noreply@github.com', account: null } : identityOf(committer),
    date: date ?? pushedAt,
    pushedAt,
    signature: signed
      ? { isValid: signed !== 'invalid', wasSignedByGitHub: signed === 'github', signer: committer }
      : null,
    suites: [],
    statuses: [],
    pulls: [],
  };
  repo.commits.set(commit.oid, commit);
  return commit;
}

export function commitFiles(repo: Repo, parent: Commit, files: Files, options: CommitOptions): Commit {
  return makeCommit(repo, [parent], edited(parent.tree, editsOf(files)), options);
}

/** A commit id, a branch, `HEAD` or `refs/pull/N/head`, perhaps followed by `^`, `^N` or `~N`. */
export function findCommit(repo: Repo, revision: string): Commit | undefined {
  const step = /^(.+)([~^])(\d*)$/.exec(revision);
  if (step) {
    let commit = findCommit(repo, step[1]);
    const count = Number(step[3] || 1);
    if (step[2] === '^') return commit?.parents[count - 1];
    for (let left = count; left > 0; left--) commit = commit?.parents[0];
    return commit;
  }
  const pull = /^(?:refs\/)?pull\/(\d+)\/head$/.exec(revision);
  if (pull) return repo.pulls[Number(pull[1]) - 1]?.head;
  const branch = revision === 'HEAD' ? repo.defaultBranch : revision.replace(/^(refs\/)?heads\//, '');
  const found = repo.commits.get(revision) ?? repo.branches.get(branch);
  if (found || !/^[0-9a-f]{7,39}$/.test(revision)) return found;
  return [...repo.commits.values()].find((commit) => commit.oid.startsWith(revision));
}

/** For a test's own actions, where a wrong name is the test's mistake. */
export function commitNamed(repo: Repo, revision: string): Commit {
  const commit = findCommit(repo, revision);
  if (!commit) throw new Error(`No commit or branch ${revision} in ${repo.url}.`);
  return commit;
}

/** Gives an object's id, and lets it be asked for by that id from now on. */
export function shownId(repo: Repo, entry: Tree | Leaf): string {
  repo.objects.set(oidOf(entry), entry);
  return oidOf(entry);
}
