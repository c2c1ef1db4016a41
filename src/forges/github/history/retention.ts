// GitHub deletes checks after a time that each repository sets, from one day up. None left may not mean that none ran.
import * as z from 'zod';
import { type Instant, instantOf } from '../../../core/time.ts';
import { once } from '../../collecting.ts';
import { onStatus } from '../../http/error.ts';
import type { GitHubApi } from '../api.ts';

const DAY_MS = 86_400_000;
const LEAST_DAYS = 1;
const USUAL_DAYS = 90;

const Setting = z.object({ days: z.int() });
const Counted = z.object({ total_count: z.int() });

/** Gives a test of whether checks that were made at some time may have been deleted since. */
export function openRetention({ http, repoPath }: GitHubApi): (madeAt: Instant) => Promise<boolean> {
  const read = <T>(path: string, schema: z.ZodType<T>): Promise<T | null> =>
    http.get(`${repoPath}/actions/${path}`, schema).catch(onStatus([403, 404], null));
  // Only an administrator's token may read it.
  const setting = once(() => read('permissions/artifact-and-log-retention', Setting));
  const workflows = once(() => read('workflows?per_page=1&page=1', Counted));

  return async (madeAt) => {
    const days = (Date.now() - Date.parse(madeAt)) / DAY_MS;
    if (days <= LEAST_DAYS) return false;
    const kept = await setting();
    if (kept) return days > kept.days;
    // It is a setting of Actions, which a repository with no workflow has no reason to change.
    if ((await workflows())?.total_count === 0) return days > USUAL_DAYS;
    const asOld = encodeURIComponent(`<=${instantOf(Date.parse(madeAt)).replace(/\.\d+Z$/, 'Z')}`);
    return !(await read(`runs?created=${asOld}&per_page=1&page=1`, Counted))?.total_count;
  };
}
