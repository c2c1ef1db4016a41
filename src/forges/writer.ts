// The power to merge. Every merge is pinned to a head and sent once; none bypasses protection or arms auto-merge.
import type { Change } from '../core/evidence/evidence.ts';
import type { Sha } from '../core/evidence/sha.ts';
import type { Grant } from '../core/policy/schema.ts';
import type { Instant } from '../core/time.ts';
import { ForgeError } from './http/error.ts';

export type MergeMethod = Grant['method'];

/** GitHub lets a token merge a workflow file only with a permission of its own. */
export type WritePurpose = 'write' | 'write-workflows';

/** A change as it stands at this moment. It is read last thing before a write, and to settle an unclear one. */
export interface MergeState {
  /** What the forge's writes call the change. */
  readonly id: string;
  readonly state: Change['state'];
  readonly head: Sha;
  readonly base: string;
  /** Null if the base branch is gone. */
  readonly baseTip: Sha | null;
  /** The tip of the default branch, where the policy lives. */
  readonly defaultTip: Sha;
  /** How a commit message names it, such as `#7`. */
  readonly reference: string;
  readonly title: string;
  readonly body: string;
  /** The app whose checks do not start on a push by this writer. */
  readonly ciIgnoringWriter?: string;
  readonly hasQueue: boolean;
  /** Null unless it is in the queue. */
  readonly queued: { readonly byWriter: boolean } | null;
  /** What must stop a write although the forge might let it through. */
  readonly obstacle: 'stack' | 'protection' | 'behind' | 'computing' | null;
  readonly merged: Merged | null;
}

/** Each field is null where the forge does not tell. */
export interface Merged {
  readonly commit: Sha | null;
  /** The head that landed. */
  readonly head: Sha | null;
  readonly by: string | null;
  readonly byWriter: boolean | null;
}

export type RefusalKind =
  /** A fresh judgement may get past it. */
  | 'busy'
  /** The writer's token or account may not merge here. */
  | 'forbidden'
  /** The writer may not change workflow files. */
  | 'workflows'
  | 'method'
  | 'conflict'
  /** The base requires the status "headlock", and does not see it green. */
  | 'gate-status'
  | 'other';

/** It proves that nothing happened. */
export interface Refusal {
  readonly status: 'refused';
  readonly kind: RefusalKind;
  readonly reason: string;
  readonly retryAt?: Instant;
}

export type WriteAnswer =
  /** A merge with no commit is confirmed by reading. */
  | { readonly status: 'done'; readonly commit: Sha | null }
  | Refusal
  /** Only reading tells what happened. */
  | { readonly status: 'unclear'; readonly reason: string };

export const HEAD_MOVED: Refusal = { status: 'refused', kind: 'busy', reason: 'The head moved after it was judged.' };

export function isBusy(answer: WriteAnswer): answer is Refusal & { kind: 'busy' } {
  return answer.status === 'refused' && answer.kind === 'busy';
}

export interface LandedCommit {
  readonly sha: string;
  readonly parents: readonly string[];
  readonly message: string;
}

export interface CommitMessage {
  readonly title: string;
  readonly body: string;
}

export interface MergedParent {
  readonly number: number;
  readonly head: string;
  readonly base: string;
  readonly mergedAt: Instant;
}

export interface ForgeQueue {
  /** Pinned to `change.head`. */
  enqueue(change: Change, mergeState: MergeState, method: MergeMethod): Promise<WriteAnswer>;
  dequeue(change: Change, mergeState: MergeState): Promise<WriteAnswer>;
}

export interface Writer {
  inspect(number: number): Promise<MergeState>;
  /** Pinned to `change.head`. Without `message`, the forge words the commit. */
  merge(change: Change, method: MergeMethod, message?: CommitMessage): Promise<WriteAnswer>;
  /**
   * Brings the branch up to date with its base. Only GitHub can pin that to `change.head`, so the others read the head
   * once more first. Whatever head results is judged afresh.
   */
  update(change: Change): Promise<WriteAnswer>;
  retarget(change: Change, base: string): Promise<WriteAnswer>;
  /** The last pull request that was merged from a branch of this repository. */
  lastMergedFrom(branch: string): Promise<MergedParent | null>;
  /** What a branch gained from one tip to a later one. Of a long list, the oldest are enough. */
  commitsBetween(from: Sha, to: Sha): Promise<LandedCommit[]>;
  /** Absent on a forge that has no merge queue. */
  readonly queue?: ForgeQueue;
}

/** Sends one write and sorts its answer. `kindOf` knows the forge's own ways to refuse. */
export async function answerTo(
  send: () => Promise<Sha | null>,
  kindOf: (refusal: Pick<ForgeError, 'status' | 'said'>) => RefusalKind | undefined = () => undefined,
): Promise<WriteAnswer> {
  try {
    return { status: 'done', commit: await send() };
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    const { message: reason, retryAt, transient } = error;
    if (retryAt) return { status: 'refused', kind: 'busy', reason, retryAt };
    if (transient) return { status: 'unclear', reason };
    return { status: 'refused', kind: kindOf(error) ?? (error.kind === 'forbidden' ? 'forbidden' : 'other'), reason };
  }
}
