import { join } from 'node:path';
import { EvidenceSchema } from '../../src/core/evidence/evidence.ts';
import { coverageOf } from '../../src/core/policy/grants.ts';
import { RULES_VERSION } from '../../src/core/rules-version.ts';
import { gistsOf } from '../../src/gate/receipt/claims.ts';
import { decide, parsePolicy } from '../../src/index.ts';

/** Its first line is evidence on which every rule passes. Each other line alters it, and holds the findings. */
export const VERDICTS_PATH = join(import.meta.dirname, `verdicts-of-rules-${RULES_VERSION}.jsonl`);

/** All that `receipt verify` compares. */
export async function findingsOf({ policy: text, altered, now }, passing) {
  const policy = await parsePolicy(text);
  const evidence = EvidenceSchema.parse({ ...passing, ...altered });
  const { verdict, results } = decide(policy, evidence, now);
  return { verdict, results: gistsOf(results), grant: coverageOf(policy, evidence, now).grants[0]?.id ?? null };
}
