// The ledger's record of deleted branches. An entry's `repo` is the repository's URL.
import * as z from 'zod';
import { Sha } from '../../../core/evidence/sha.ts';
import { defineKind } from '../../../store/ledger/entry.ts';

const branch = { branch: z.string(), tip: Sha, reason: z.string() };

/** Stored before the deletion is sent, so that no crash can lose the tip needed to restore the branch. */
export const tipKind = defineKind('branch-tip', z.object({ ...branch, restore: z.string() }));

export const DeletionResult = z.enum(['deleted', 'kept', 'unclear']);

export const deletionKind = defineKind('branch-deletion', z.object({ ...branch, result: DeletionResult }));
