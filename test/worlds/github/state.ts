// All that the stand-in knows, as plain data. Every answer is computed from it afresh, so a test may alter any of it.
import type { KeyObject } from 'node:crypto';
import type { Clock } from './clock.ts';
import type { FieldError } from './errors.ts';
import type { Leaf, Tree } from './git/tree.ts';
import type { RateLimits, Usage, Windows } from './rate-limits.ts';

/** A bot's `login` has no `[bot]`. */
export type Account = { type: 'User' | 'Bot'; login: string; id: number };
export type Permissions = Record<string, 'read' | 'write'>;
/** `repos` narrows it; `app` marks an installation's token. */
export type Token = { account: Account; permissions: Permissions; repos?: Repo[]; app?: App; expiresAt?: number };

/** GraphQL refuses to show an app that `isPrivate`. */
export type App = {
  id: number;
  slug: string;
  bot: Account;
  isPrivate?: boolean;
  publicKey?: KeyObject;
  installation?: Installation;
};
export type Installation = {
  id: number;
  permissions: Permissions;
  /** Undefined for all of the organisation's. */
  repos?: Repo[];
  /** Each token handed out, with the body that asked for it. */
  minted: {
    token: string;
    request: { permissions?: Permissions; repositories?: string[]; repository_ids?: number[] };
  }[];
};

export type Site = {
  url: string;
  lastId: number;
  accounts: Map<string, Account>;
  tokens: Map<string, Token>;
  apps: Map<string, App>;
  /** By `owner/name`. */
  repos: Map<string, Repo>;
  /** By slug. */
  teams: Map<string, { id: number; members: Account[] }>;
  /** `Type.field` names to refuse, as an older Enterprise Server does. */
  missingFields: Set<string>;
  /** `Type.field` names that answer with an error of their own, in every repository. */
  failingFields: Map<string, FieldError>;
  /** How far the `Date` header runs ahead of this machine's clock. */
  clockLeadMs?: number;
  /** How many requests have come. */
  requests: number;
  /** How many have not been answered yet. */
  inFlight: number;
  /** What all tokens have spent. */
  usage: Usage;
  rateLimits?: RateLimits;
  windows: Windows;
  /** A query that could return more nodes than this times out. */
  timeoutNodes?: number;
  /** What was asked of the stand-in that it does not model, or that broke it. */
  gaps: string[];
};

export type Repo = {
  site: Site;
  id: number;
  owner: string;
  name: string;
  url: string;
  clock: Clock;
  defaultBranch: string;
  roles: Map<Account, 'ADMIN' | 'WRITE' | 'READ'>;
  mergeMethods: MergeMethod[];
  commits: Map<string, Commit>;
  /** Trees and blobs whose ids were shown, and so may be asked for. */
  objects: Map<string, Tree | Leaf>;
  branches: Map<string, Commit>;
  /** Number N is at N - 1. */
  pulls: Pull[];
  pullsByBranch: Map<string, Pull[]>;
  suites: Map<number, Suite>;
  workflows: Map<string, Workflow>;
  /** Classic protection, by branch. */
  protections: Map<string, Protection>;
  rulesets: Ruleset[];
  queue: QueueEntry[];
  activity: Activity[];
  /** When each label was made, and last edited. */
  labels: Map<string, { createdAt: string; updatedAt: string }>;
};

export type Activity = {
  id: number;
  type: string;
  branch: string;
  before?: Commit;
  after?: Commit;
  by: Account;
  at: string;
};

/** `account` is null where the address belongs to nobody. */
export type Identity = { name: string; email: string; account: Account | null };
export type Commit = {
  oid: string;
  /** Greater than its parents'. */
  order: number;
  parents: Commit[];
  tree: Tree;
  message: string;
  author: Identity;
  committer: Identity;
  /** The date that the commit claims, and when it really reached the forge. */
  date: string;
  pushedAt: string;
  signature: { isValid: boolean; wasSignedByGitHub: boolean; signer: Account | null } | null;
  suites: Suite[];
  statuses: Status[];
  /** The pull requests that it was pushed to, or landed. */
  pulls: Pull[];
};

export type Status = {
  id: number;
  context: string;
  state: 'success' | 'failure' | 'error' | 'pending';
  description: string | null;
  targetUrl: string | null;
  creator: Account;
  createdAt: string;
};
export type Workflow = { id: number; name: string; path: string; runs: number };
/** `status` and `conclusion` are GraphQL's words, here and in a run. */
export type Suite = {
  id: number;
  commit: Commit;
  app: App | null;
  branch?: string | null;
  createdAt: string;
  updatedAt: string;
  status: string;
  conclusion: string | null;
  workflowRun: { id: number; workflow: Workflow; event: string; number: number; attempt: number } | null;
  runs: Run[];
};
export type Run = {
  id: number;
  name: string;
  status: string;
  conclusion: string | null;
  startedAt: string | null;
  completedAt: string | null;
  title: string | null;
  summary: string | null;
  text: string | null;
  detailsUrl: string | null;
};

/** `author` and `editor` are null for a deleted account. */
export type Comment = {
  id: number;
  author: Account | null;
  body: string;
  createdAt: string;
  isMinimized: boolean;
  /** Oldest first, each with the text that it replaced. */
  edits: { editor: Account | null; at: string; replaced: string }[];
};
export type Review = Comment & { state: string; commit: Commit | null };
export type Thread = {
  id: number;
  path: string;
  isResolved: boolean;
  resolvedBy?: Account;
  isOutdated: boolean;
  review: Review;
  comments: Comment[];
};
/** `type` is the GraphQL type, and the rest are its fields; commits, reviews and accounts are held as state. */
export type TimelineEvent = {
  id: number;
  type: string;
  actor: Account | null;
  createdAt: string;
  [field: string]: any;
};
export type MergeMethod = 'merge' | 'squash' | 'rebase';

export type Pull = {
  number: number;
  title: string;
  body: string;
  author: Account | null;
  state: 'OPEN' | 'CLOSED' | 'MERGED';
  isDraft: boolean;
  branch: string;
  /** The branch's tip in the fork, for a change from one. */
  fork: { owner: string; tip: Commit; activity: Activity[] } | null;
  head: Commit;
  /** While true, `head` does not follow the branch. */
  lagging: boolean;
  base: string;
  /** The base as of the last push, retarget or merge: it lags the branch, as on GitHub. */
  baseCommit: Commit;
  /** The base's tip and the head that GitHub has tried to merge, and the request from which it shows the result. */
  testMerge: { of: string; shownFrom: number };
  /** The commits that it had when it was last retargeted. GitHub lists them first. */
  listedFirst?: Commit[];
  /** Overrides what is computed. */
  mergeable?: 'MERGEABLE' | 'CONFLICTING' | 'UNKNOWN';
  createdAt: string;
  updatedAt: string;
  closedAt: string | null;
  merged: { by: Account; at: string; commit: Commit } | null;
  labels: string[];
  reviews: Review[];
  reviewRequests: Account[];
  comments: Comment[];
  threads: Thread[];
  timeline: TimelineEvent[];
  /** Bottom first, and shared by its members. */
  stack: Pull[] | null;
};

export type RequiredCheck = { context: string; appId: number | null };
export type Protection = {
  checks: RequiredCheck[];
  strict: boolean;
  approvals: number;
  enforceAdmins: boolean;
  allowsDeletions: boolean;
  allowsForcePushes: boolean;
};
/** As REST spells it. */
export type Rule = { type: string; parameters?: Record<string, any> };
export type BypassActor = {
  actor_type: 'OrganizationAdmin' | 'RepositoryRole' | 'Integration' | 'Team' | 'DeployKey';
  actor_id: number | null;
  bypass_mode: 'always' | 'pull_request' | 'exempt';
};
export type Ruleset = {
  id: number;
  name: string;
  enforcement: 'active' | 'evaluate' | 'disabled';
  /** Branch names, globs, `~DEFAULT_BRANCH` or `~ALL`. */
  branches: string[];
  rules: Rule[];
  bypass: BypassActor[];
  createdAt: string;
};
export type QueueEntry = {
  id: number;
  pull: Pull;
  enqueuer: Account;
  enqueuedAt: string;
  group: { branch: string; base: Commit; head: Commit } | null;
};

export const nextId = (site: Site) => ++site.lastId;
