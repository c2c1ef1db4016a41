import { type Decision, decide as decideOn } from './core/decide.ts';
import type { StoredEvidence } from './core/evidence/evidence.ts';
import type { Instant } from './core/time.ts';
import type { Policy } from './core/policy/policy.ts';
import { fileSource, POLICY_PATH } from './core/policy/source.ts';
import type { AuditOptions } from './audit/index.ts';
import type { Audit } from './audit/report.ts';
import { withCapabilities } from './forges/table.ts';
import { type CheckResult, withLanding } from './gate/check/report-landing.ts';
import { type CheckOptions, judge } from './gate/check/run.ts';
import { expectValid, loadPolicy } from './gate/policy/load.ts';

export type { Decision, Verdict } from './core/decide.ts';
export { InvalidDocument, type Problem } from './core/document/problems.ts';
export { type FailureKind, HeadlockError } from './core/errors.ts';
export type { Capabilities } from './core/evidence/capabilities.ts';
export type * from './core/evidence/evidence.ts';
export type { StoredEvidence as Evidence } from './core/evidence/evidence.ts';
export { type Observed, observed, type Part, type Unobserved, unobserved } from './core/evidence/part.ts';
export type { Sha } from './core/evidence/sha.ts';
export type { Policy, PolicyIdentity } from './core/policy/policy.ts';
export type { Outcome, Result, Status } from './core/result.ts';
export type { Instant } from './core/time.ts';
export type { AuditOptions } from './audit/index.ts';
export type { Audit, AuditedMerge } from './audit/report.ts';
export * from './features/list.ts';
export type { LandingForecast } from './gate/check/forecast.ts';
export type { CheckResult } from './gate/check/report-landing.ts';
export type { Judgement } from './gate/check/judgement.ts';
export { type CheckOptions, judge } from './gate/check/run.ts';

/** Whether the pull request may merge. Pure: the same policy, evidence and time always give the same decision. */
export function decide(policy: Policy, evidence: StoredEvidence, now: Instant | Date | number): Decision {
  return decideOn(policy, withCapabilities(evidence), now);
}

/** The decision that `headlock check --format json` prints. `judge` gives the policy and the evidence too. */
export async function check(target?: string, options?: CheckOptions): Promise<CheckResult> {
  return withLanding(await judge(target, options));
}

/**
 * A policy for `decide`, from YAML or JSON. Throws InvalidDocument. It fetches no base policies, so `extends` holds.
 */
export async function parsePolicy(text: string, name = POLICY_PATH): Promise<Policy> {
  return expectValid(await loadPolicy(fileSource(name, text)));
}

/** What `headlock audit --format json` prints, for the repositories with these URLs. */
export async function audit(repositories: readonly string[], options?: AuditOptions): Promise<Audit> {
  return (await import('./audit/index.ts')).audit(repositories, options);
}
