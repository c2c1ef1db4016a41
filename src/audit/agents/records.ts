// The ledger's record of who merged. An entry's `repo` is a URL or, as harnesses write it, owner/name.
import * as z from 'zod';
import { Agent } from './agent.ts';
import { sha256 } from '../../core/digest.ts';
import type { Instant } from '../../core/time.ts';
import { type Draft, defineKind, draft } from '../../store/ledger/entry.ts';

/** `at` is the time of the merge. */
export const recordKind = defineKind(
  'record',
  z.object({ agent: Agent, session: z.string().nullable(), commit: z.string().nullable() }),
);

export interface MergeRecord {
  readonly repo: string;
  readonly number: number | null;
  readonly commit: string | null;
  readonly mergedAt: Instant;
  readonly agent: Agent;
  readonly session: string | null;
}

/** Recording the same facts about the same merge twice stores one entry. */
export function draftRecord({ repo, number, commit, mergedAt, agent, session }: MergeRecord): Draft {
  const body = { agent, session, commit };
  const key = sha256(JSON.stringify([repo.toLowerCase(), number ?? commit ?? mergedAt, body]));
  return draft(recordKind, { repo, number, key, at: mergedAt, body });
}
