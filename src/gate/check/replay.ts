import { decide } from '../../core/decide.ts';
import { HeadlockError } from '../../core/errors.ts';
import { readSavedEvidence, type SavedEvidence, toSavedEvidence } from '../../core/evidence/saved.ts';
import { policyInForce } from '../../core/policy/proposal.ts';
import type { PolicySource } from '../../core/policy/source.ts';
import { withCapabilities } from '../../forges/table.ts';
import { readUserFile, writeUserFile } from '../../system/files.ts';
import { loadPolicy } from '../policy/load.ts';
import type { Judgement } from './judgement.ts';

const MAX_EVIDENCE_MEGABYTES = 128;

export async function saveEvidence(path: string, { policy, evidence }: Judgement): Promise<void> {
  await writeUserFile(path, `${JSON.stringify(toSavedEvidence(policy.source, evidence), null, 2)}\n`);
}

export async function readEvidenceFile(path: string): Promise<SavedEvidence> {
  const text = await readUserFile(path, MAX_EVIDENCE_MEGABYTES);
  let data: unknown;
  try {
    data = JSON.parse(text.trim());
  } catch {
    throw new HeadlockError(
      `${path} is not JSON: it is cut short, not UTF-8, or not saved evidence.`,
      'Save evidence with: headlock check URL --save FILE',
    );
  }
  return readSavedEvidence(data, path);
}

/** Decides again, offline and as of the time of the reading, under the stored policy or another. */
export async function replay(saved: SavedEvidence, other?: PolicySource): Promise<Judgement> {
  const [stored, evidence] = [saved.policy, withCapabilities(saved.evidence)];
  const policy = await loadPolicy(other ? { ...other, pinned: stored.pinned } : stored);
  return { decision: decide(policy, evidence, evidence.readAt), policy: policyInForce(policy, evidence), evidence };
}
