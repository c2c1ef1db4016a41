// What each repository's sweep keeps for the next. It can excuse a read, and is never evidence.
import * as z from 'zod';
import { LastRead } from '../../gate/sweep/plan.ts';
import { keyOfRepo, type Repo, updateRepo } from './repositories.ts';
import type { Store } from './tables.ts';

/** `digest` is the judgement's. While the stored verdict has another, the pull request is read again. */
const Remembered = LastRead.extend({ digest: z.string() });

/** By each pull request's number. */
export type LastReads = Map<number, z.infer<typeof Remembered>>;

export async function loadLastReads(store: Store, repo: Repo): Promise<LastReads> {
  const found = store.selectFrom('headlock_repositories').select('last_reads').where('key', '=', keyOfRepo(repo));
  const stored: unknown = JSON.parse((await found.executeTakeFirst())?.last_reads ?? '[]');
  return new Map(z.array(z.tuple([z.int(), Remembered])).safeParse(stored).data);
}

export function saveLastReads(store: Store, repo: Repo, lastReads: LastReads): Promise<void> {
  return updateRepo(store, repo, { last_reads: JSON.stringify([...lastReads]) });
}
