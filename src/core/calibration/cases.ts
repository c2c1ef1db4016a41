import { ALWAYS } from '../always/index.ts';
import type { Decision, Verdict } from '../decide.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Outcome } from '../result.ts';

export interface Expectation {
  readonly verdict: Verdict;
  /** Codes that must be among the reasons. */
  readonly reasons: readonly string[];
}

export interface Case {
  readonly name: string;
  readonly evidence: Evidence;
  readonly expected: Expectation;
}

export interface CaseResult extends Expectation {
  readonly name: string;
  readonly passed: boolean;
  readonly expected: Expectation;
  readonly why: string;
}

export function resultOf({ name, expected }: Case, decision: Decision): CaseResult {
  const { verdict } = decision;
  const reasons = [...new Set(decision.results.flatMap(reasonsOf))];
  const passed = verdict === expected.verdict && expected.reasons.every((code) => reasons.includes(code));
  return { name, passed, expected, verdict, reasons, why: whyOf(decision) };
}

/** Each sentence that stops the pull request or, if none does, that lets it through. */
export function whyOf({ verdict, results }: Decision): string {
  return results
    .filter(({ id, status }) =>
      verdict === 'allow' ? status === 'passed' && !id.startsWith(ALWAYS) : status !== 'passed' && status !== 'skipped',
    )
    .map(({ id, message }) => `${id}: ${message}`)
    .join(' ');
}

function reasonsOf({ status, code, children }: Outcome): string[] {
  if (status === 'passed' || status === 'skipped') return code === status ? [] : [code];
  return children?.flatMap(reasonsOf) ?? [code];
}
