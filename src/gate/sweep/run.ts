import { connect } from '../../forges/index.ts';
import { landChange } from '../merge/land.ts';
import type { Merger } from '../merge/merger.ts';
import { type MergerOptions, withMerger } from '../merge/run.ts';
import { locateRepo } from '../target.ts';
import { type Sweep, sweepRepository } from './index.ts';
import { withSweepMemory } from './memory.ts';
import type { SweepOptions } from './pick.ts';

interface SweepRequest extends MergerOptions, SweepOptions {
  /** The one pull request to sweep. */
  readonly only?: number;
}

/** Sweeps a repository, named by its URL or else the clone's. */
export async function sweep(target: string | undefined, request: SweepRequest): Promise<Sweep> {
  const reader = await connect(await locateRepo(target, request.env), request.env);
  return withMerger(reader, request, (merger) => {
    if (request.only !== undefined) return sweepOne(merger, request.only, request);
    // A CI job's disk ends with it, so summaries would only add to its cost.
    if (request.env.CI) return sweepRepository(merger, request);
    return withSweepMemory(merger, (memory) => sweepRepository(merger, request, memory));
  });
}

/** Unlike `merge`, it revokes, and leaves out of the queue a head that a person took out. */
async function sweepOne(merger: Merger, number: number, { publish }: SweepOptions): Promise<Sweep> {
  const result = await landChange(merger, number, { publish, queued: true });
  return { repo: merger.reader.site.repo, changes: [result], failures: [] };
}

const MISHAPS = new Set([
  'policy-invalid',
  'evidence-unobserved',
  'clock-skewed',
  'merge-refused',
  'update-refused',
  'queue-alarm',
  'merge-unclear',
  'merge-on-base',
  'merged-elsewhere',
  'dequeue-failed',
]);

/** Exit 1 only for errors: blocked pull requests are normal. */
export function needsAttention({ changes, failures }: Sweep): boolean {
  return failures.length > 0 || changes.some(({ outcome }) => MISHAPS.has(outcome.code));
}
