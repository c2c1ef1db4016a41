import { commitIdOf } from '../git-server.ts';
import { Clock } from '../github/clock.ts';
import { diff, diffText, mergeTrees } from '../github/git/diff.ts';
import { compare } from '../github/git/graph.ts';
import { edited, editsOf, sha1, type Tree } from '../github/git/tree.ts';
import type { Files } from '../world.ts';
import {
  type Commit,
  nextId,
  type Project,
  ROLES,
  roleOf,
  type Site,
  type User,
  userOf,
  type Version,
} from './state.ts';

export type CommitOptions = {
  by?: string;
  message?: string;
  /** Whom the commit names as its author, where that is not who commits it. */
  author?: string;
  /** GitLab's verification status, such as VERIFIED or UNVERIFIED. */
  signature?: string;
};

const MEMBERS = {
  owner: ['owner'],
  maintainer: ['writer'],
  developer: ['alice', 'bob', 'coder', 'ci', 'reader', 'greptile', 'fullsend', 'reviewbot'],
  reporter: ['stranger'],
};

/** A fork shares its parent's commits and clock. */
export function createProject(site: Site, path: string, parent?: Project): Project {
  const roles = Object.entries(MEMBERS).flatMap(([role, names]) =>
    names.map((name) => [userOf(site, name), ROLES[role]] as const),
  );
  const project: Project = {
    site,
    id: nextId(site),
    path,
    url: `${site.url}/${path}`,
    clock: parent?.clock ?? new Clock(),
    defaultBranch: 'main',
    roles: new Map(roles),
    joined: new Map(),
    commits: parent?.commits ?? new Map(),
    branches: new Map(parent?.branches),
    mergeRequests: [],
    pipelines: [],
    labels: new Map(),
    protectedBranches: [],
    statusChecks: [],
    cars: [],
    posts: [],
    settings: {
      tier: 'ultimate',
      mergeMethod: 'merge',
      squash: 'default_off',
      pipelinesMustSucceed: false,
      statusChecksMustSucceed: false,
      trains: false,
      resetApprovalsOnPush: false,
      datesApprovals: true,
      showsPipelines: true,
      protectionReaders: 'reporter',
      maxDiffFiles: 1000,
      maxPatchBytes: 200 * 1024,
    },
  };
  if (!parent) {
    const tree = edited(new Map(), editsOf({ 'README.md': `# ${path}\n` }));
    project.branches.set('main', makeCommit(project, [], tree, { message: 'Initial commit' }));
  }
  site.projects.set(path.toLowerCase(), project);
  return project;
}

export function makeCommit(project: Project, parents: Commit[], tree: Tree, options: CommitOptions): Commit {
  const { by = 'owner', author = by, message = 'Update files', signature } = options;
  const order = nextId(project.site);
  const committer = userOf(project.site, by);
  const commit: Commit = {
    oid: commitIdOf({ order, parents, tree, message }),
    order,
    parents,
    tree,
    message,
    author: userOf(project.site, author),
    committer,
    date: project.clock.tick(),
    signature: signature && { status: signature, user: committer },
  };
  project.commits.set(commit.oid, commit);
  return commit;
}

export const commitFiles = (project: Project, parent: Commit, files: Files, options: CommitOptions) =>
  makeCommit(project, [parent], edited(parent.tree, editsOf(files)), options);

/** A commit id, a branch or `HEAD`. */
export function findCommit(project: Project, ref: string): Commit | undefined {
  const branch = ref === 'HEAD' ? project.defaultBranch : ref.replace(/^refs\/heads\//, '');
  return project.commits.get(ref) ?? project.branches.get(branch);
}

/** Null on a conflict. */
export const mergedTree = (target: Commit, source: Commit) =>
  mergeTrees(compare(target, source).mergeBase.tree, target.tree, source.tree);

export const changesOf = ({ base, head }: Version) => diff(base.tree, head.tree);

/** As `git patch-id` does, it ignores line numbers and white space. */
export function patchIdOf(version: Version): string | null {
  const text = changesOf(version).map(diffText).join('');
  return text ? sha1(text.replace(/^(@@|index) .*$/gm, '').replace(/\s/g, '')) : null;
}

export function protectionsOf(project: Project, branch: string) {
  const matches = (name: string) =>
    new RegExp(`^${name.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`).test(branch);
  return project.protectedBranches.filter(({ name }) => matches(name));
}

/** Merging into a branch, and adding to its pipelines, are for those who may push or merge there. */
export function mayUpdate(project: Project, branch: string, user: User): boolean {
  const rules = protectionsOf(project, branch);
  const levels = rules.length > 0 ? rules.flatMap(({ push, merge }) => [...push, ...merge]) : [ROLES.developer];
  return levels.some((level) => level > 0 && roleOf(project, user) >= level);
}
