import type { Sha } from '../../../core/evidence/sha.ts';
import type { Score } from '../core/rule/outcome.ts';
import { listOf } from '../../../core/text/phrases.ts';

export type ChannelAnswer = 'accept' | 'reject';

const CHANNELS = ['static', 'behaviour'] as const;
export type EvaluatorChannel = (typeof CHANNELS)[number];

export interface CalibrationProblem {
  readonly code: string;
  readonly message: string;
  readonly next: string;
}

export interface Observation {
  readonly name: string;
  /** Null where exit code 0 is all that is asked. */
  readonly expected: string | null;
  /** What the probe printed or, if it failed, its exit code and last words. */
  readonly observed: string;
  readonly met: boolean;
}

/** What the two channels made of one version of the source. A channel that gave no answer is null. */
export interface Trial {
  readonly static: ChannelAnswer | null;
  readonly behaviour: ChannelAnswer | null;
  readonly transition: { readonly added: Score; readonly removed: Score; readonly message: string } | null;
  readonly observations: readonly Observation[];
  /** The probe's files that this version changed, and that were put back before it ran. */
  readonly restored: readonly string[];
  /** What kept it from being judged in full. With one, it proves nothing. */
  readonly problem: CalibrationProblem | null;
}

export interface CandidateResult extends Trial {
  readonly id: string;
  readonly expect: ChannelAnswer;
  readonly generated: boolean;
  readonly static: ChannelAnswer;
  readonly behaviour: ChannelAnswer;
  /** The channels that say `reject` only because they gave no answer. */
  readonly unanswered: readonly EvaluatorChannel[];
}

export interface DefaultBranchResult extends Pick<Trial, 'static' | 'behaviour' | 'problem'> {
  readonly name: string;
  readonly commit: Sha;
  /** Null where the channels do not agree. */
  readonly containsFix: boolean | null;
}

export interface EvaluatorReport {
  readonly version: 1;
  readonly kind: 'evaluator';
  readonly calibrated: boolean;
  /** Why not. */
  readonly reasons: readonly CalibrationProblem[];
  readonly revision: Sha;
  readonly plan: { readonly sha256: string } | null;
  /** Where the transition names no paths: the files that a real fix changes, in scope for every candidate. */
  readonly impliedScope: readonly string[];
  /** The files that no candidate can alter, and their digests. */
  readonly probe: Readonly<Record<string, string>>;
  readonly network: 'denied' | 'open';
  readonly unpatched: Pick<Trial, 'behaviour' | 'observations' | 'problem'>;
  readonly candidates: readonly CandidateResult[];
  readonly defaultBranch: DefaultBranchResult | null;
  readonly notice: string;
}

export const NOTICE = 'Calibration is read-only, uses no secret, and grants nothing.';

export const UNTRIED: Trial = {
  static: null,
  behaviour: null,
  transition: null,
  observations: [],
  restored: [],
  problem: null,
};

/** A channel that gave no answer has not accepted. The trial's problem keeps that from counting as a catch. */
export function resultOf(
  candidate: Pick<CandidateResult, 'id' | 'expect' | 'generated'>,
  trial: Trial,
): CandidateResult {
  const unanswered = CHANNELS.filter((channel) => trial[channel] === null);
  return {
    ...candidate,
    ...trial,
    static: trial.static ?? 'reject',
    behaviour: trial.behaviour ?? 'reject',
    unanswered,
  };
}

export function isAsExpected(candidate: CandidateResult): boolean {
  return !candidate.problem && candidate.static === candidate.expect && candidate.behaviour === candidate.expect;
}

/** Every reason why an evaluator is not calibrated. */
export function reasonsOf(
  unpatched: EvaluatorReport['unpatched'],
  candidates: readonly CandidateResult[],
): CalibrationProblem[] {
  const reasons: CalibrationProblem[] = [];
  if (unpatched.problem) reasons.push(about('The unpatched source', unpatched.problem));
  if (unpatched.behaviour === 'accept')
    reasons.push({
      code: 'probe-accepts-source',
      message: 'The probe accepts the unpatched source, so it does not see the bug.',
      next: 'Make it fail on the frozen revision.',
    });
  for (const candidate of candidates)
    if (!isAsExpected(candidate)) reasons.push(about(candidate.id, candidate.problem ?? mismatchOf(candidate)));
  const lacking = (['accept', 'reject'] as const).filter(
    (answer) => !candidates.some(({ expect }) => expect === answer),
  );
  if (lacking.length > 0)
    reasons.push({
      code: 'candidate-missing',
      message: `No candidate has "expect: ${listOf(lacking)}".`,
      next: 'Give the real fix and a near miss. --decoys makes near misses.',
    });
  return reasons;
}

function about(subject: string, reason: CalibrationProblem): CalibrationProblem {
  return { ...reason, message: `${subject}: ${reason.message}` };
}

function mismatchOf({ static: byText, behaviour, expect }: CandidateResult): CalibrationProblem {
  if (byText === behaviour)
    return {
      code: 'unexpected-answer',
      message: `Both channels ${behaviour} it, but "${expect}" was expected.`,
      next: 'Correct the candidate or its "expect"; or else both the transition and the probe.',
    };
  return {
    code: 'channels-disagree',
    message: `The transition ${byText}s it, and the probe ${behaviour}s it.`,
    next:
      behaviour === expect
        ? 'The transition alone misjudges this candidate: name other text, or require the probe as a check too.'
        : 'The probe misjudges this candidate: correct it, or add an observation.',
  };
}
