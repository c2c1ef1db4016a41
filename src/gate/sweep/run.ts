import { connect } from '../../forges/index.ts';
import { mergeChange } from '../merge/index.ts';
import type { Merger } from '../merge/merger.ts';
import { type MergerOptions, withMerger } from '../merge/run.ts';
import { locateRepo } from '../target.ts';
import { type Sweep, type SweepOptions, sweepRepository } from './index.ts';

interface SweepRequest extends MergerOptions, SweepOptions {
  /** The one pull request to sweep. */
  readonly only?: number;
}

/** Sweeps a repository, named by its URL or else the clone's. */
export async function sweep(target: string | undefined, request: SweepRequest): Promise<Sweep> {
  const reader = await connect(await locateRepo(target, request.env), request.env);
  return withMerger(reader, request, (merger) =>
    request.only === undefined ? sweepRepository(merger, request) : sweepOne(merger, request.only, request),
  );
}

/** Unlike `merge`, it revokes, and leaves out of the queue a head that a person took out. */
async function sweepOne(merger: Merger, number: number, { publish }: SweepOptions): Promise<Sweep> {
  const result = await mergeChange(merger, number, { publish, queued: true });
  return { repo: merger.reader.site.repo, changes: [result], failures: [] };
}

const MISHAPS = new Set([
  'policy-invalid',
  'evidence-unobserved',
  'clock-skewed',
  'merge-refused',
  'merge-unclear',
  'merge-on-base',
  'merged-elsewhere',
  'dequeue-failed',
]);

/** Exit 1 only for errors: blocked pull requests are normal. */
export function needsAttention({ changes, failures }: Sweep): boolean {
  return failures.length > 0 || changes.some(({ outcome }) => MISHAPS.has(outcome.code));
}
