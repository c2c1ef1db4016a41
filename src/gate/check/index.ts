import { policyInForce } from '../../core/policy/proposal.ts';
import { type PolicySource, repositorySource } from '../../core/policy/source.ts';
import { instantOf } from '../../core/time.ts';
import type { Reader, Reading } from '../../forges/forge.ts';
import type { Environment } from '../../forges/site.ts';
import { collectEvidence, withUsualParts } from '../collect/evidence.ts';
import { loadPolicy } from '../policy/load.ts';
import { decideByBothClocks } from './clocks.ts';
import type { Judgement } from './judgement.ts';

export interface LiveJudgement extends Judgement {
  readonly reading: Reading;
}

export interface JudgeOptions {
  readonly env: Environment;
  /** A local policy to try, in place of the repository's. */
  readonly policy?: PolicySource;
  /** Also collect what another policy is likely to need. */
  readonly forReplay?: boolean;
}

/** Collects a pull request's evidence now, and decides. It writes nothing to the forge. */
export async function judgeChange(reader: Reader, number: number, options: JudgeOptions): Promise<LiveJudgement> {
  const readAt = instantOf(Date.now());
  const reading = await reader.readChange(number);
  const policy = await loadPolicy(options.policy ?? repositorySource(reading.policyFile), reader);
  const needs = options.forReplay ? withUsualParts(policy.needs) : policy.needs;
  const evidence = await collectEvidence({ reader, reading, env: options.env, readAt }, needs);
  return { ...decideByBothClocks(policyInForce(policy, evidence), evidence), reading };
}
