import { type Decision, decide, type Ruling } from '../../core/decide.ts';
import type { Evidence } from '../../core/evidence/evidence.ts';
import type { Policy } from '../../core/policy/policy.ts';
import { type PolicySource, repositorySource } from '../../core/policy/source.ts';
import { instantOf } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import type { Reader, Reading } from '../../forges/forge.ts';
import { gateStatusOf, type StatusBoard } from '../../forges/gate-status.ts';
import type { Environment } from '../../forges/site.ts';
import { collectEvidence, withUsualParts } from '../collect/evidence.ts';
import { loadPolicy } from '../policy/load.ts';

/** A decision with all that it was made from. */
export interface Judgement {
  readonly decision: Decision;
  readonly policy: Policy;
  readonly evidence: Evidence;
}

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

/** Collects a change's evidence now, and decides. It writes nothing to the forge. */
export async function judgeChange(reader: Reader, number: number, options: JudgeOptions): Promise<LiveJudgement> {
  const readAt = instantOf(Date.now());
  const reading = await reader.readChange(number);
  const policy = await loadPolicy(options.policy ?? repositorySource(reading.policyFile), reader);
  const needs = options.forReplay ? withUsualParts(policy.needs) : policy.needs;
  const evidence = await collectEvidence({ reader, reading, env: options.env, readAt }, needs);
  return { decision: decide(policy, evidence, evidence.readAt), policy, evidence, reading };
}

/** Sets the gate's status on the head, unless it already says the same. Gives whether it wrote. */
export async function publish(
  reader: Reader,
  { decision, reading }: LiveJudgement,
  targetUrl?: string,
): Promise<boolean> {
  if (decision.change.state !== 'open') return false;
  const board: StatusBoard = {
    publishedStatus: () => reading.publishedStatus(),
    publishStatus: (status) => reader.publishStatus(decision.change, status),
  };
  return publishOnChange(board, decision, targetUrl);
}

export async function publishOnChange(board: StatusBoard, ruling: Ruling, targetUrl?: string): Promise<boolean> {
  const current = await observe(() => board.publishedStatus());
  const standing = current.observed ? current.value : null;
  const status = gateStatusOf(ruling, targetUrl);
  const isUnchanged =
    standing?.state === status.state &&
    standing.description === status.description &&
    (!targetUrl || standing.targetUrl === targetUrl);
  if (!isUnchanged) await board.publishStatus(status);
  return !isUnchanged;
}
