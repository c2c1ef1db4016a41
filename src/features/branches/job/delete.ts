// In batches: look again at the open pull requests, record the tips, delete at those tips, record what happened.
import type * as z from 'zod';
import { changesByBranch } from '../../../core/branches.ts';
import { type BranchVerdict, numbersOf } from '../core/state.ts';
import {
  type BranchAt,
  type BranchReader,
  type BranchRemover,
  inBatches,
  type WaitOutLimits,
} from '../../../forges/branches.ts';
import { observe } from '../../../forges/collecting.ts';
import { ForgeError } from '../../../forges/http/error.ts';
import type { Environment } from '../../../forges/site.ts';
import { isBusy, type WriteAnswer } from '../../../forges/writer.ts';
import { draft } from '../../../store/ledger/entry.ts';
import type { Ledger } from '../../../store/ledger/ledger.ts';
import { openLedger } from '../../../store/ledger/open.ts';
import { type DeletionResult, deletionKind, tipKind } from './records.ts';

/** The most branches that are deleted before the open pull requests are read again. */
const BATCH = 50;

export interface Deletion {
  readonly result: z.infer<typeof DeletionResult>;
  readonly reason: string;
  /** A shell command, for any clone, that brings the branch back. Absent if the branch was kept. */
  readonly restore?: string;
}

interface Deleter {
  readonly repo: string;
  readonly reader: BranchReader;
  readonly remove: BranchRemover;
  readonly waitingOutRateLimits: WaitOutLimits;
  readonly env: Environment;
  readonly onProgress: (text: string) => void;
}

type Due = BranchAt & { readonly reason: string };
type Deletions = Map<string, Deletion>;

export async function deleteBranches(verdicts: readonly BranchVerdict[], deleter: Deleter): Promise<Deletions> {
  const due = verdicts.flatMap(({ name, tip, reason, deletable }) => (deletable && tip ? { name, tip, reason } : []));
  const deletions: Deletions = new Map();
  const remaining = (among: readonly Due[]): Due[] => among.filter(({ name }) => !deletions.has(name));
  const ledger = await openLedger(deleter.env);
  try {
    for (const batch of inBatches(due, BATCH)) {
      deleter.onProgress(`Deleting: ${deletions.size} of ${due.length}`);
      const tried = await observe(() =>
        deleter.waitingOutRateLimits(() => deleteBatch(remaining(batch), deleter, ledger, deletions)),
      );
      if (tried.observed) continue;
      for (const { name } of remaining(due)) deletions.set(name, kept(`Deleting stopped: ${tried.reason}.`));
      break;
    }
  } finally {
    await ledger.close();
  }
  return deletions;
}

/** Throws at a rate limit, once `deletions` holds all that was done before it. */
async function deleteBatch(due: readonly Due[], deleter: Deleter, ledger: Ledger, deletions: Deletions): Promise<void> {
  const { repo, reader, remove } = deleter;
  const openOf = changesByBranch(await reader.openChanges(), 'from', 'into');
  for (const { name } of due.filter((each) => openOf(each.name).length > 0))
    deletions.set(name, kept(`The branch is now in use by ${numbersOf(openOf(name))}.`));
  const unused = due.filter(({ name }) => !deletions.has(name));
  if (unused.length === 0) return;

  await ledger.appendAll(
    unused.map(({ name, tip, reason }) =>
      draft(tipKind, { repo, body: { branch: name, tip, reason, restore: restoreCommand(repo, { name, tip }) } }),
    ),
  );
  const answers = await remove(unused);
  const isGone = await goneAmong(
    unused.filter((_branch, n) => answers[n] && answers[n].status !== 'done' && !isBusy(answers[n])),
    reader,
  );
  const outcomes = unused.flatMap((branch, n) => {
    const answer = answers[n];
    if (!answer || isBusy(answer)) return [];
    const deletion = deletionOf(answer, isGone(branch.name), restoreCommand(repo, branch));
    deletions.set(branch.name, deletion);
    const { result, reason } = deletion;
    return draft(deletionKind, { repo, body: { branch: branch.name, tip: branch.tip, result, reason } });
  });
  await ledger.appendAll(outcomes);
  const busy = answers.find(isBusy);
  if (busy) throw new ForgeError(busy.reason, 'Try again.', { retryAt: busy.retryAt });
}

/**
 * Only a new read shows whether these were deleted: a refusal may be the answer to a push that git resent after a lost
 * answer.
 */
async function goneAmong(doubtful: readonly Due[], reader: BranchReader): Promise<(name: string) => boolean> {
  const names = new Set(doubtful.map(({ name }) => name));
  const listing = names.size > 0 ? await observe(() => reader.list((name) => names.has(name))) : null;
  return (name) => listing?.observed === true && !listing.value.branches.some((branch) => branch.name === name);
}

function deletionOf(answer: WriteAnswer, isGone: boolean, restore: string): Deletion {
  if (answer.status === 'done') return { result: 'deleted', reason: 'The branch was deleted at its tip.', restore };
  if (isGone) return { result: 'deleted', reason: 'The forge did not confirm it, but the branch is gone.', restore };
  return answer.status === 'unclear' ? { result: 'unclear', reason: answer.reason, restore } : kept(answer.reason);
}

function kept(reason: string): Deletion {
  return { result: 'kept', reason };
}

function restoreCommand(repo: string, { name, tip }: BranchAt): string {
  const url = shellWord(`${repo}.git`);
  return `git fetch ${url} ${tip} && git push ${url} ${shellWord(`${tip}:refs/heads/${name}`)}`;
}

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
