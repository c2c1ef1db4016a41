import { connect } from '../../forges/index.ts';
import { type MergerOptions, withMerger } from '../merge/run.ts';
import { locateRepo } from '../target.ts';
import { type Sweep, type SweepOptions, sweepRepository } from './index.ts';

/** Sweeps a repository, named by its URL or else the clone's. */
export async function sweep(target: string | undefined, request: MergerOptions & SweepOptions): Promise<Sweep> {
  const reader = await connect(await locateRepo(target, request.env), request.env);
  return withMerger(reader, request, (merger) => sweepRepository(merger, request));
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
