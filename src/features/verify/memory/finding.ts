import type { Code } from '../core/verification/codes.ts';
import type { Dimension, Status } from '../core/verification/dimensions.ts';

export interface Place {
  readonly path: string;
  readonly line: number;
}

export interface Finding extends Place {
  readonly code: Code;
  /** For the owner: it may quote the notes. */
  readonly message: string;
  /** What tells it from other findings of its code. It holds no line, so a finding that moves stays the same. */
  readonly key: string;
  /** What may change while it stays the same finding. */
  readonly detail?: string;
}

/** How one dimension stands. */
export interface Assessment {
  readonly status: Status;
  readonly reason?: Code;
  readonly findings: readonly Finding[];
}

export type Assessments = Readonly<Record<Dimension, Assessment>>;

export const PASS: Assessment = { status: 'pass', findings: [] };

export function because(status: Exclude<Status, 'fail'>, reason: Code): Assessment {
  return { status, reason, findings: [] };
}

export function failing(findings: readonly Finding[], otherwise = PASS): Assessment {
  return findings.length > 0 ? { status: 'fail', findings } : otherwise;
}

/** A fault of a whole file, of which there is at most one of each code. */
export function faultAt(place: Place, code: Code, message: string): Assessment {
  return failing([{ ...place, code, message, key: '' }]);
}
