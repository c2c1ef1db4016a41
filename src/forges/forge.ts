// What every forge offers to the jobs. Nothing here can merge: only the writer can.
import type { Change, Facts, PartName } from '../core/evidence/evidence.ts';
import type { Part } from '../core/evidence/part.ts';
import type { Sha } from '../core/evidence/sha.ts';
import type { Needs } from '../core/policy/needs.ts';
import type { PolicyLookup } from '../core/policy/source.ts';
import type { GateStatus, StatusBoard } from './gate-status.ts';
import type { Environment, Site } from './site.ts';
import type { Consumer } from './streaming.ts';
import type { ListedPull, ListOptions } from './summary.ts';

export interface Credential {
  readonly token: string;
  /** Where the user set it, for messages. */
  readonly source: string;
  /** Names whose rate limits it draws on, where several tokens share them. */
  readonly holder?: string;
}

export interface Connection {
  readonly site: Site;
  readonly credential: Credential;
  readonly env: Environment;
}

/** Each gives its part in full, or throws. Only those that the policy needs are called. */
export type Collectors = { readonly [Name in PartName]?: () => Promise<Facts[Name]> };

/** What a reader can see of how an open pull request would land. The writer takes its own look. */
export interface Prospect {
  /** Its head lacks the base's tip. */
  readonly isBehind: boolean;
  /** Why the forge would refuse the merge, apart from the gate's own status. */
  readonly obstacle: 'protection' | 'behind' | null;
  /** Null unless the base has the forge's own queue. */
  readonly queue: 'open' | 'joined' | null;
}

/** A pull request after its first read. The policy comes with it, and says what else to collect. */
export interface Reading {
  readonly change: Change;
  readonly policyFile: Part<PolicyLookup>;
  collectors(needs: Needs): Collectors;
  /** The commit that the changed files are compared with. */
  readonly mergeBase?: () => Promise<Sha>;
  /** In the usual case it costs no request. */
  prospect(needs: Needs): Promise<Prospect>;
  /** The gate's status as it is now on the head, whoever posted it. */
  publishedStatus(): Promise<GateStatus | null>;
  readonly publishedAs?: StatusBoard['publishedAs'];
  /** The numbers of the open pull requests that may show that same status. Its own can be among them. */
  sameHeadPulls(): Promise<number[]>;
  /** For one that is no longer open, on a forge where a pending status keeps a pipeline running. */
  readonly endPendingStatuses?: () => Promise<void>;
}

/** One of a repository's open pull requests. Its first read may have come with the list. */
export interface OpenChange {
  readonly number: number;
  /** False only if it is known to be in no merge queue. */
  readonly queued: boolean;
  read(): Promise<Reading>;
}

/** The commit that a merge queue or train has built, and is about to land. */
export interface GroupReading extends StatusBoard {
  /**
   * The pull requests in it, front first: each with its enqueued `head`, and the `commit` that combines it with all
   * ahead. Empty unless the queue accounts for everything between the base's tip and the group's commit.
   */
  readonly entries: readonly { readonly number: number; readonly head: Sha; readonly commit: Sha }[];
  /** The checks on an entry's `commit`. */
  checks(commit: Sha, required: Facts['requiredChecks']): Promise<Facts['checks']>;
  /** Every path that differs between the base's tip and the group's commit, on both sides of a rename. */
  paths(): Promise<string[]>;
}

export interface Reader {
  readonly site: Site;
  /** Throws ForgeError if the pull request cannot be read at all. */
  readChange(number: number): Promise<Reading>;
  /** The numbers of the open pull requests that come from a branch of the repository `headRepo`. */
  findChanges(headRepo: string, branch: string): Promise<number[]>;
  /** The text of a file in any repository of this forge. Null only if the commit provably has no such file. */
  readFile(repo: string, path: string, commit: Sha): Promise<string | null>;
  /** Streams a file of this repository, of up to 100 MB. Throws if it is absent, or does not arrive whole. */
  streamFile?<T>(path: string, commit: Sha, consume: Consumer<T>): Promise<T>;
  /** The path of every file of this repository at a commit. */
  readonly listFiles?: (commit: Sha) => Promise<string[]>;
  /** The tip of a repository's default branch. */
  defaultTip(repo: string): Promise<Sha>;
  /** Every open pull request, oldest first. */
  listOpen(options: ListOptions): Promise<ListedPull[]>;
  /** The same with summaries, of any repository that still has this name and is not archived. Calls share a request. */
  readonly listOpenIn?: (repo: string, repoId: string) => Promise<ListedPull[]>;
  /** Whether the rate limit is nearly used up. Absent on a forge that has no hourly one. */
  readonly isBudgetLow?: () => boolean;
  /** Reads these, in batches that can be judged concurrently. */
  openChanges(pulls: readonly ListedPull[]): AsyncIterable<OpenChange[]>;
  /** The checks on a commit that Headlock's own queue built for `change`, and perhaps for others. */
  readCommitChecks(commit: Sha, change: Change, required: Facts['requiredChecks']): Promise<Facts['checks']>;
  /** Absent on a forge that has no merge queue. `base` defaults to the default branch. */
  readGroup?(commit: Sha, base?: string): Promise<GroupReading>;
  /** `context` is another name for the status, on a forge whose readings have `publishedAs`. */
  publishStatus(change: Pick<Change, 'number' | 'head'>, status: GateStatus, context?: string): Promise<void>;
  /** Replaces a green status without reading the pull request. Absent where `publishStatus` reads nothing. */
  withdrawStatus?(change: Pick<Change, 'number' | 'head'>, status: GateStatus): Promise<void>;
}
