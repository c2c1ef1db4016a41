import type { Decision } from '../../core/decide.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import type { Outcome } from '../../core/result.ts';
import type { Reader } from '../../forges/forge.ts';
import type { Environment } from '../../forges/site.ts';
import type { WritePurpose, Writer } from '../../forges/writer.ts';
import { noWriterCredential } from '../../forges/writers.ts';
import type { Ledger } from '../../store/ledger/ledger.ts';
import type { Envelope } from '../../store/signing/envelope.ts';
import type { SigningKey } from '../../store/signing/keys.ts';
import type { LiveJudgement } from '../check/index.ts';
import type { AgentSession } from '../receipt/predicate.ts';

/** All that merging in one repository takes. Any number of processes may share the ledger. */
export interface Merger {
  readonly reader: Reader;
  /** Called only when there is something to write or settle. Null where there is no credential, as in shadow mode. */
  readonly writer: ((purpose: WritePurpose) => Promise<Writer>) | null;
  readonly ledger: Ledger;
  readonly key: SigningKey;
  readonly env: Environment;
  readonly agent?: AgentSession;
}

/** What Headlock's queue has tested. The merge is sent only while the head and the base's tip are these. */
export interface Tested {
  readonly head: Sha;
  readonly baseTip: Sha;
  /** The combined commit that passed CI, and its tree. */
  readonly commit: Sha;
  readonly tree: Sha;
}

export interface MergeOptions {
  /** Set the gate's status before the write, for a base that requires it. */
  readonly publish?: boolean;
  /** The pull request may be in the forge's queue: take it out if the writer put it there and it no longer qualifies. */
  readonly queued?: boolean;
  /** Try again what the forge refused, or what left the queue. Only for someone who asks for this pull request. */
  readonly requeue?: boolean;
  /** Under `landing: queue`, nothing merges without it. */
  readonly tested?: Tested;
  /** Under `landing: update`: the pull request is first in line, so its branch may be updated. */
  readonly hasTurn?: boolean;
  readonly onJudged?: (judgement: LiveJudgement) => void;
}

export interface IssuedReceipt {
  /** Its entry in the ledger. */
  readonly seq: number;
  readonly envelope: Envelope;
}

/** What was done with a pull request. */
export interface Act {
  readonly action: 'merged' | 'queued' | 'dequeued' | 'shadow' | 'none';
  /** Why. `passed` if it is merged or queued, and `pending` if a later try may do it. */
  readonly outcome: Outcome;
  /** The id of the grant that was used, or in shadow mode would have been. */
  readonly grant?: string;
  readonly commit?: Sha;
  readonly receipt?: IssuedReceipt;
}

export interface MergeResult extends Act {
  /** The decision that it acted on. */
  readonly decision: Decision;
}

export const MERGE_CODES = {
  merged: 'The judged head is merged.',
  queued: 'The judged head is in the merge queue.',
  'shadow-mode': 'The policy is in shadow mode, so nothing is merged.',
  'grant-cap': "The grant's `max-per-hour` is used up.",
  'clock-skewed': "This machine's clock and the forge's are more than five minutes apart.",
  'change-moved': 'The head, the base, the policy or the clock moved on between the judgement and the write.',
  'merge-stack': "The pull request is part of one of GitHub's own stacks, and merging it could merge others.",
  'merge-blocked': "The base branch's protection does not let the pull request merge.",
  'merge-too-large': 'The evidence is too large for the ledger to hold its receipt.',
  'merge-refused': 'The forge refused the write.',
  'merge-busy': 'The forge asked for a later try.',
  'merge-in-progress': 'Another writer has recorded its intent, and may be writing.',
  'merge-unclear': 'A write got no clear answer, and reading has not yet settled it.',
  'merge-not-landed': 'Reading showed that an unclear write did nothing.',
  'merge-on-base': 'After an unclear write the base holds the pull request, though the forge shows it as open.',
  'merged-by-other': 'Someone else merged the pull request.',
  'merged-elsewhere': 'The pull request was retargeted during the write, and went into a branch that was not judged.',
  'merge-skips-ci': "A commit's message tells CI to skip it, and the method `rebase` would put it on the base.",
  'turn-waiting': 'The pull request waits for those ahead of it to be brought up to date and tested.',
  'branch-updating': 'The writer brought the branch up to date with its base, and waits for CI.',
  'update-refused': 'The branch is behind its base, and the writer cannot update it.',
  'update-failed': "A check that had passed fails since the writer's update.",
  'stack-waiting': 'The base is the branch of another open pull request, which must land first.',
  'stack-refused': 'The parent pull request has landed, but the forge refused to retarget this one.',
  'queue-waiting': "The pull request waits for Headlock's queue to test it with the base.",
  'queue-outdated': 'The head or the base is no longer the one that the queue tested.',
  'queue-left': 'The queue, or a person, took this head out of the queue.',
  'dequeue-failed': 'The pull request no longer qualifies, and is still in the queue.',
};

export function writerFor({ writer }: Merger, purpose: WritePurpose = 'write'): Promise<Writer> {
  if (!writer) throw noWriterCredential();
  return writer(purpose);
}

export function nothing(outcome: Outcome): Act {
  return { action: 'none', outcome };
}
