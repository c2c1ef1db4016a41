import type { FailureKind } from './errors.ts';
import type { Unobserved } from './evidence/part.ts';
import { earliest, type Instant } from './time.ts';

export type Status = 'passed' | 'failed' | 'pending' | 'unknown' | 'skipped';

/** One node of the tree that is both the decision and its explanation. */
export interface Outcome {
  readonly status: Status;
  /** Stable, for programs. A passed or skipped outcome has its status as its code. */
  readonly code: string;
  /** What evidence was used or discarded. */
  readonly message: string;
  /** What to do about it; null when there is nothing to do. */
  readonly next: string | null;
  /** When the outcome may change with no event to announce it. */
  readonly retryAt?: Instant;
  /** For `evidence-unobserved`: why the evidence could not be read. */
  readonly failure?: FailureKind;
  /** For `approval-missing`: an approval was given, but not by an independent person with write access. */
  readonly discounted?: true;
  readonly children?: readonly Outcome[];
  /** Whether one child has to pass, or all of them. */
  readonly needs?: 'any' | 'all';
}

/** The outcome of one top-level rule. */
export interface Result extends Outcome {
  readonly id: string;
  /** The requirements, of a catalog, that the rule answers. */
  readonly satisfies?: readonly string[];
  /** The base policy that the rule comes from, as `repo:path`. */
  readonly floor?: string;
}

export function passed(message: string, code = 'passed'): Outcome {
  return { status: 'passed', code, message, next: null };
}

export function skipped(message: string, code = 'skipped'): Outcome {
  return { status: 'skipped', code, message, next: null };
}

export function failed(code: string, message: string, next: string): Outcome {
  return { status: 'failed', code, message, next };
}

export function pending(code: string, message: string, next: string): Outcome {
  return { status: 'pending', code, message, next };
}

export function unknown(code: string, message: string, next: string): Outcome {
  return { status: 'unknown', code, message, next };
}

export function retryingAt(outcome: Outcome, retryAt: Instant | null | undefined): Outcome {
  return retryAt ? { ...outcome, retryAt } : outcome;
}

const NEXT_AFTER: Readonly<Record<FailureKind, string>> = {
  unavailable: 'Check again. If it persists, fix the cause named here.',
  'rate-limited': 'Check again once the rate limit has ended.',
  forbidden: 'Give the read token access to it.',
  'too-large': 'Split the pull request.',
  invalid: 'Fix the cause named here, and check again.',
  unsupported: 'Take the rule that needs it out of the policy.',
  'not-collected': 'Read the pull request again under this policy.',
  'no-history': 'Merge through Headlock, whose receipts keep the evidence.',
  expired: 'Audit merges sooner, or merge through Headlock, whose receipts keep the evidence.',
};

/** The outcome of a rule that cannot see `what`. */
export function unseen(what: string, { kind, reason, next = NEXT_AFTER[kind], retryAt }: Unobserved): Outcome {
  const outcome = unknown(
    'evidence-unobserved',
    `Could not read ${what}: ${reason}.`,
    retryAt ? `Check again after ${retryAt}.` : next,
  );
  return retryingAt({ ...outcome, failure: kind }, retryAt);
}

/** Lower comes first in a report, and decides an `all`. */
const WEIGHT: Readonly<Record<Status, number>> = { failed: 0, unknown: 1, pending: 2, passed: 3, skipped: 4 };

/** Lower decides an `any`. What can still arrive outranks what is unreadable: either way the rule has not passed. */
const HOPE: Readonly<Record<Status, number>> = { passed: 0, pending: 1, unknown: 2, failed: 3, skipped: 4 };

export function mostSevereFirst<T extends Outcome>(outcomes: readonly T[]): T[] {
  return outcomes.toSorted((a, b) => WEIGHT[a.status] - WEIGHT[b.status]);
}

export function allOf(outcomes: readonly Outcome[]): Outcome {
  return combine(mostSevereFirst(outcomes), 'all');
}

export function anyOf(outcomes: readonly Outcome[]): Outcome {
  return combine(
    outcomes.toSorted((a, b) => HOPE[a.status] - HOPE[b.status]),
    'any',
  );
}

function combine(children: readonly Outcome[], needs: 'any' | 'all'): Outcome {
  const [lead] = children;
  if (!lead) return unknown('no-rule-applies', 'There was nothing to assess.', 'Give the rule a requirement.');
  if (children.length === 1) return lead;
  const isMet = lead.status === 'passed';
  const told = isMet && needs === 'any' ? [lead] : children.filter((child) => (child.status === 'passed') === isMet);
  const message = told.map((child) => child.message).join(' ');
  const combined = {
    status: lead.status,
    code: lead.code,
    message,
    next: lead.next,
    needs,
    children,
    ...(lead.failure && { failure: lead.failure }),
  };
  return retryingAt(combined, earliest(told.map((child) => child.retryAt)));
}
