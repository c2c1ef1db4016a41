// What every forge offers to `headlock branches`. Only the remover can delete, and it holds the writer's credential.
import pLimit from 'p-limit';
import * as z from 'zod';
import type { BranchChange, BranchComparison, ListedBranch } from '../core/branches.ts';
import { HeadlockError } from '../core/errors.ts';
import { observed, type Part, unobserved } from '../core/evidence/part.ts';
import { Sha } from '../core/evidence/sha.ts';
import type { Connection } from './forge.ts';
import type { WriteAnswer } from './writer.ts';

/** The most commits of one branch that are listed. */
export const LISTED_COMMITS = 100;
const SIDE_BY_SIDE = 8;

export interface BranchListing {
  readonly defaultBranch: string;
  readonly defaultTip: Sha;
  readonly branches: readonly ListedBranch[];
}

export interface ComparisonWanted {
  readonly tip: Sha;
  readonly withCommits: boolean;
}

export interface BranchReader {
  /** Throws unless every branch is listed. Only those that are `wanted` are given. */
  list(wanted: (name: string) => boolean): Promise<BranchListing>;
  /** Every open pull request that comes from this repository or is aimed at it. */
  openChanges(): Promise<BranchChange[]>;
  compare(defaultTip: Sha, wanted: readonly ComparisonWanted[]): Promise<Part<BranchComparison>[]>;
}

export interface BranchAt {
  readonly name: string;
  readonly tip: Sha;
}

/** Deletes each branch only if it is still at that tip. One answer for each, in order. */
export type BranchRemover = (branches: readonly BranchAt[]) => Promise<WriteAnswer[]>;

/** Runs a read, and may run it again when a rate limit has ended. */
export type WaitOutLimits = <T>(read: () => Promise<T>) => Promise<T>;

export type OpenBranches = (connection: Connection, waitingOutRateLimits: WaitOutLimits) => BranchReader;

export function inBatches<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_unused, n) => items.slice(n * size, (n + 1) * size));
}

/**
 * For a forge that needs a request or more for each item. The reads share a few connections, so that none times out
 * while it waits.
 */
export function readConcurrently<T, U>(items: readonly T[], read: (item: T) => Promise<U>): Promise<U[]> {
  return pLimit(SIDE_BY_SIDE).map(items, read);
}

/** A branch in the REST APIs of GitLab and Gitea. */
export const RestBranch = z.object({
  name: z.string(),
  commit: z.object({ id: Sha }).nullable(),
  protected: z.boolean(),
});
export type RestBranch = z.infer<typeof RestBranch>;

export function tipOf(commit: RestBranch['commit']): Part<Sha> {
  return commit ? observed(commit.id) : unobserved('the forge gave no commit');
}

export function expectDefault(rows: readonly RestBranch[], name: string | null): Omit<BranchListing, 'branches'> {
  const main = rows.find((row) => row.name === name);
  if (main?.commit) return { defaultBranch: main.name, defaultTip: main.commit.id };
  throw new HeadlockError('The forge shows no default branch.', 'Push one, or check what the token may read.');
}
