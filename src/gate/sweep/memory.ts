// What `headlock sweep` keeps between runs. It is a cache: losing it costs one full sweep, and nothing else.
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { sha256 } from '../../core/digest.ts';
import { repoUrl } from '../../forges/site.ts';
import { readUserFile, replaceFile } from '../../system/files.ts';
import { cacheFolder } from '../../system/folders.ts';
import type { MergeResult, Merger } from '../merge/merger.ts';
import { LastRead } from './plan.ts';

const MAX_MEGABYTES = 100;

/** The result is only reported again. Nothing acts on it. */
const Remembered = LastRead.extend({ result: z.custom<MergeResult>() });

/** By each pull request's number. */
export type SweepMemory = Map<number, z.infer<typeof Remembered>>;

const Stored = z.object({ settings: z.string(), pulls: z.array(z.tuple([z.int(), Remembered])) });

export async function withSweepMemory<T>(merger: Merger, work: (memory: SweepMemory) => Promise<T>): Promise<T> {
  const path = join(cacheFolder(), 'sweeps', `${sha256(repoUrl(merger.reader.site))}.json`);
  const settings = settingsDigest(merger);
  const stored = await readUserFile(path, MAX_MEGABYTES)
    .then((text) => Stored.parse(JSON.parse(text)))
    .catch(() => null);
  const memory: SweepMemory = new Map(stored?.settings === settings ? stored.pulls : []);
  try {
    return await work(memory);
  } finally {
    // Also after a failure: the next sweep then goes on where a rate limit stopped this one.
    await mkdir(dirname(path), { recursive: true, mode: 0o700 })
      .then(() => replaceFile(path, JSON.stringify({ settings, pulls: [...memory] }), 0o600))
      .catch(() => {});
  }
}

/** Another release, ledger or setting can give another result for the same pull request. */
function settingsDigest({ env, ledger, writer }: Merger): string {
  const variables = Object.entries(env).filter(([name]) =>
    /^HEADLOCK_(?!.*(TOKEN|KEY|SECRET|LEDGER|AGENT))/.test(name),
  );
  return sha256(JSON.stringify([manifest.version, ledger.backend.name, writer !== null, variables]));
}
