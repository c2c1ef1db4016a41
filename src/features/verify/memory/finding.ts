import type { Code } from '../core/verification/codes.ts';
import type { Dimension, DimensionStatus } from '../core/verification/dimensions.ts';

export interface NoteLocation {
  readonly path: string;
  readonly line: number;
}

export interface NoteFinding extends NoteLocation {
  readonly code: Code;
  /** For the owner: it may quote the notes. */
  readonly message: string;
  /** What tells it from other findings of its code. It holds no line, so a finding that moves stays the same. */
  readonly key: string;
  /** What may change while it stays the same finding. */
  readonly detail?: string;
}

/** The result for one dimension. */
export interface DimensionResult {
  readonly status: DimensionStatus;
  readonly reason?: Code;
  readonly findings: readonly NoteFinding[];
}

export type Assessments = Readonly<Record<Dimension, DimensionResult>>;

export const PASS: DimensionResult = { status: 'pass', findings: [] };

export function because(status: Exclude<DimensionStatus, 'fail'>, reason: Code): DimensionResult {
  return { status, reason, findings: [] };
}

export function failing(findings: readonly NoteFinding[], otherwise = PASS): DimensionResult {
  return findings.length > 0 ? { status: 'fail', findings } : otherwise;
}

/** A fault of a whole file, of which there is at most one of each code. */
export function faultAt(place: NoteLocation, code: Code, message: string): DimensionResult {
  return failing([{ ...place, code, message, key: '' }]);
}
