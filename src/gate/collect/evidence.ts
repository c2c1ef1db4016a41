import type { Evidence, PartName } from '../../core/evidence/evidence.ts';
import { NOT_COLLECTED, observed, unobservedAs } from '../../core/evidence/part.ts';
import { allUnobserved } from '../../core/evidence/all-parts.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { mayEditPolicy } from '../../core/policy/proposal.ts';
import { FEATURE_PARTS } from '../../features/index.ts';
import { observe } from '../../forges/collecting.ts';
import { forgeOf } from '../../forges/table.ts';
import type { Sources } from './sources.ts';

const UNSUPPORTED = unobservedAs('unsupported', 'this forge does not offer it');

/**
 * Reads the parts that the policy needs, concurrently. A part that fails is unobserved, and does not affect the others.
 */
export async function collectEvidence(sources: Sources, needs: Needs): Promise<Evidence> {
  const { reading, readAt } = sources;
  const fromForge = reading.collectors(needs);
  const collectors: { [Name in PartName]?: () => Promise<unknown> } = { ...fromForge };
  for (const [name, part] of FEATURE_PARTS) collectors[name] = () => part.collect(sources, needs, fromForge);
  const collect = async (name: PartName): Promise<Partial<Evidence>> => {
    const collector = collectors[name];
    return { [name]: collector ? await observe(collector) : UNSUPPORTED };
  };
  const parts = await Promise.all([...needs.parts].map(collect));
  const evidence = Object.assign(
    { change: reading.change, capabilities: forgeOf(reading.change).capabilities, readAt },
    allUnobserved(NOT_COLLECTED),
    ...parts,
  ) as Evidence;
  const { files } = evidence;
  const [kinds, proposedPolicy] = await Promise.all([
    files.observed && needs.needsFileKinds(files.value) && collect('specialFiles'),
    mayEditPolicy(evidence)
      ? observe(async () => (await import('./proposed-policy.ts')).collectProposedPolicy(sources, files))
      : files.observed
        ? observed(null)
        : NOT_COLLECTED,
  ]);
  return { ...evidence, ...kinds, proposedPolicy };
}

/** Saved evidence is often judged again under another policy, so it also takes the parts that most policies need. */
export function withUsualParts(needs: Needs): Needs {
  return { ...needs, parts: new Set([...needs.parts, 'checks', 'requiredChecks', 'labels', 'threads', 'comments']) };
}
