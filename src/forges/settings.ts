// What every forge tells about a repository's set-up, for drafting a policy and for finding faults. It only reads.
import type { Protection, RequiredCheck } from '../core/evidence/evidence.ts';
import type { Instant } from '../core/time.ts';

export interface ListedChange {
  readonly number: number;
  /** Null for an open pull request. */
  readonly mergedAt: Instant | null;
}

/** What the forge itself asks of a pull request, as far as the token can see. */
export interface BranchRules {
  readonly checks: readonly RequiredCheck[];
  readonly approvals: number;
  readonly codeowners: boolean;
  readonly resolvedThreads: boolean;
}

export interface WorkflowFile {
  readonly name: string;
  /** Null where the forge does not give it whole. */
  readonly text: string | null;
}

/** A GitHub queue tests with the workflows that ask for it, and a GitLab train with merge request pipelines. */
export type MergeQueue =
  { readonly kind: 'queue'; readonly workflows: readonly WorkflowFile[] } | { readonly kind: 'train' };

/** Nearly all of it is about the default branch. Each read gives its answer in full, or throws. */
export interface RepoSettings {
  readonly branch: string;
  /** Some of the most recently updated. */
  latestChanges(state: 'open' | 'merged', most: number): Promise<ListedChange[]>;
  protection(): Promise<Protection>;
  rules(): Promise<BranchRules>;
  /** What each protected branch requires. Absent where the forge keeps a status for each pull request. */
  readonly requiredByBranch?: () => Promise<{ name: string; checks: readonly RequiredCheck[] }[]>;
  /** Whether the branch takes only heads that hold its tip. Null where the token cannot see that. */
  requiresUpToDate(): Promise<boolean | null>;
  queue(): Promise<MergeQueue | null>;
  /** Whether this connection's token could merge a pull request that meets the branch's rules. */
  canMerge(): Promise<boolean>;
}
