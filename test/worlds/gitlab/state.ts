import type { Clock } from '../github/clock.ts';
import type { Tree } from '../github/git/tree.ts';

export const ROLES = { none: 0, guest: 10, reporter: 20, developer: 30, maintainer: 40, owner: 50 };

export type User = { id: number; username: string; bot: boolean; email: string; publicEmail?: string };
export type Token = { user: User; scope: 'api' | 'read_api' };

export type Site = {
  url: string;
  lastId: number;
  /** How far the server's clock is ahead of the caller's. */
  clockLeadMs?: number;
  users: Map<string, User>;
  tokens: Map<string, Token>;
  projects: Map<string, Project>;
  groups: Map<string, User[]>;
  /** What was asked of the stand-in that it does not model. */
  gaps: string[];
};

export type Commit = {
  oid: string;
  order: number;
  parents: Commit[];
  tree: Tree;
  message: string;
  author: User;
  committer: User;
  date: string;
  signature?: { status: string; user: User };
};

export type Project = {
  site: Site;
  id: number;
  path: string;
  url: string;
  clock: Clock;
  defaultBranch: string;
  /** Those who are not members see nothing. */
  roles: Map<User, number>;
  /** When a late member joined. The others did before anything happened. */
  joined: Map<User, string>;
  commits: Map<string, Commit>;
  branches: Map<string, Commit>;
  pushes?: { branch: string; before?: Commit; after?: Commit; by: User }[];
  mergeRequests: MergeRequest[];
  pipelines: Pipeline[];
  labels: Map<string, Label>;
  protectedBranches: { name: string; push: number[]; merge: number[]; allowForcePush: boolean }[];
  statusChecks: { id: number; name: string }[];
  approvalRules?: object[];
  cars: Car[];
  /** Every commit status as it was posted. GitLab itself updates an unfinished one in place. */
  posts: { pipeline: Pipeline; job: Job }[];
  settings: Settings;
};

export type Settings = {
  /** Free lacks trains and status checks, and leaves their settings out of its answers. */
  tier: 'free' | 'ultimate';
  mergeMethod: 'merge' | 'rebase_merge' | 'ff';
  squash: 'never' | 'always' | 'default_on' | 'default_off';
  pipelinesMustSucceed: boolean;
  statusChecksMustSucceed: boolean;
  trains: boolean;
  resetApprovalsOnPush: boolean;
  /** Older releases leave `approved_at` out. */
  datesApprovals: boolean;
  /** False where no token may read pipelines. Their lists are then empty, with no error. */
  showsPipelines: boolean;
  /** The role that may list protected branches. Older releases ask for Maintainer. */
  protectionReaders: keyof typeof ROLES;
  maxDiffFiles: number;
  maxPatchBytes: number;
};

export type Label = { id: number; title: string; updatedAt: string };

/** GitLab stores a diff for each push, retarget and reopening. It is what a merge request's `sha` comes from. */
export type Version = { id: number; head: Commit; base: Commit; start: Commit; commits: Commit[]; createdAt: string };

export type Note = {
  id: number;
  author: User;
  body: string;
  system: boolean;
  createdAt: string;
  updatedAt: string;
  editor?: User;
  editedAt?: string;
  /** Shared by the notes of a thread, which takes the id of its first. */
  thread?: { id: number; path: string | null };
  resolvedBy?: User;
};

export type MergeRequest = {
  id: number;
  iid: number;
  project: Project;
  source: Project;
  branch: string;
  base: string;
  title: string;
  author: User;
  state: 'opened' | 'closed' | 'merged' | 'locked';
  createdAt: string;
  updatedAt: string;
  /** Oldest first. */
  versions: Version[];
  notes: Note[];
  approvals: Map<User, string>;
  reviewers: Map<User, string>;
  labels: Set<Label>;
  labelEvents: { id: number; label: Label; action: 'add' | 'remove'; user: User; at: string }[];
  /** By the check's id and the commit. */
  statusResponses: Map<string, string>;
  /** The author's choice. A merge call can set it, but never clear it. */
  squash?: boolean;
  /** What git or a push rule will answer to a merge. */
  mergeError?: string;
  /** Replaces the computed `detailed_merge_status`. */
  mergeStatus?: string;
  /** Set when the base moves: how many more reads will find its mergeability still being checked. */
  checksLeft?: number;
  /** How many more reads will say `ci_must_pass`, as a worker has yet to work a new status into its pipeline. */
  ciLagLeft?: number;
  /** Someone who may merge has bypassed the requests for changes. */
  bypassed?: boolean;
  merged?: { at: string; by: User; commit?: Commit; squash?: Commit };
};

export type Pipeline = {
  id: number;
  iid: number;
  project: Project;
  commit: Commit;
  ref: string;
  source: string;
  createdAt: string;
  jobs: Job[];
  mergeRequest?: MergeRequest;
  /** The head that a merged-results or train pipeline was made from. The API never shows it. */
  sourceCommit?: Commit;
  /** Replaces the status that follows from the jobs. */
  status?: string;
};

export type Job = {
  id: number;
  type: 'Ci::Build' | 'Ci::Bridge' | 'GenericCommitStatus';
  name: string;
  stage: string;
  status: string;
  allowFailure: boolean;
  retried: boolean;
  user: User;
  createdAt: string;
  startedAt: string | null;
  finishedAt: string | null;
  description?: string;
  targetUrl?: string;
  downstream?: Pipeline;
};

/** One merge request on a train. */
export type Car = {
  id: number;
  mergeRequest: MergeRequest;
  user: User;
  squash: boolean;
  createdAt: string;
  status: 'idle' | 'fresh' | 'stale' | 'merged';
  pipeline?: Pipeline;
};

export const nextId = (site: Site) => ++site.lastId;
export const roleOf = (project: Project, user: User) => project.roles.get(user) ?? ROLES.none;
export const canRead = (project: Project | undefined, user: User) =>
  project !== undefined && roleOf(project, user) >= ROLES.reporter;
export const versionOf = (request: MergeRequest) => request.versions.at(-1);
export const headOf = (request: MergeRequest) => versionOf(request).head;

const BOTS = ['greptile', 'fullsend', 'reviewbot', 'reader', 'writer'];

/** Finds the account, or makes it. A name that ends in `-bot` is a service account. */
export function userOf(site: Site, username: string): User {
  if (!site.users.has(username)) {
    const bot = BOTS.includes(username) || username.endsWith('-bot');
    site.users.set(username, { id: nextId(site), username, bot, email: `${username}@example.test` });
  }
  return site.users.get(username);
}

export class Refusal extends Error {
  status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function refuse(status: number, message: string): never {
  throw new Refusal(status, message);
}
