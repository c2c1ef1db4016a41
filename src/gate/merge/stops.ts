// What stops a write at the forge, and the way out of each.
import type { Change } from '../../core/evidence/evidence.ts';
import { failed, type Outcome, pending, retryingAt } from '../../core/result.ts';
import type { Refusal, RefusalKind, MergeState } from '../../forges/writer.ts';

/** What the next step depends on. */
export interface Situation {
  /** Whether the status "headlock" is green on the head. */
  readonly isGreen: boolean;
  readonly changesWorkflows: boolean;
}

export const KEEP_RUNNING = 'Keep `headlock sweep` or `headlock serve` running, or run `headlock merge --wait`.';

const ALLOW_WORKFLOWS =
  'Give the writer the permission Workflows: write (for a classic token, the scope workflow), or merge it by hand.';

function pastProtection({ isGreen, changesWorkflows }: Situation): string {
  return [
    "See on the pull request's page what the base branch still asks for.",
    ...(isGreen ? [] : ['If that is the status "headlock", add --publish.']),
    ...(changesWorkflows
      ? [`If nothing is missing, the cause is that the pull request changes a workflow. ${ALLOW_WORKFLOWS}`]
      : []),
  ].join(' ');
}

export function obstacleOutcome(obstacle: NonNullable<MergeState['obstacle']>, situation: Situation): Outcome {
  const outcomes = {
    stack: failed(
      'merge-stack',
      'The pull request is part of a stack, which merges as a whole.',
      'Merge it by hand, or unstack it.',
    ),
    protection: failed(
      'merge-blocked',
      "The base branch's protection blocks the pull request, and Headlock never bypasses that.",
      pastProtection(situation),
    ),
    behind: failed(
      'merge-blocked',
      'The base branch only takes pull requests that are up to date.',
      'Update the branch, or let the writer do so with "landing: update".',
    ),
    computing: pending(
      'merge-busy',
      'The forge is still working out whether the pull request can merge, or waits for a pipeline to end.',
      'Try again in a moment.',
    ),
  };
  return outcomes[obstacle];
}

export function refusalOutcome({ kind, reason, retryAt }: Refusal, situation: Situation): Outcome {
  // A forge counts a status a moment after it is set.
  if (kind === 'busy' || (kind === 'gate-status' && situation.isGreen))
    return retryingAt(
      pending('merge-busy', reason, retryAt ? `Try again after ${retryAt}.` : 'Try again in a moment.'),
      retryAt,
    );
  const next: Readonly<Record<Exclude<RefusalKind, 'busy'>, string>> = {
    conflict: 'Resolve the conflict, and push.',
    forbidden: 'Give the writer a valid token, and let its account merge into the base branch. Or merge it by hand.',
    workflows: ALLOW_WORKFLOWS,
    method: "Make the grant's method one that the repository and the pull request allow, or merge it by hand.",
    'gate-status': 'The base branch requires the status "headlock": add --publish.',
    other: pastProtection(situation),
  };
  return failed('merge-refused', reason, next[kind]);
}

export function updateRefusal({ kind, reason }: Refusal, { base, fork }: Change): { message: string; next: string } {
  const byHand = `Merge ${base} into the branch, or rebase it.`;
  const rights = fork ? 'allow edits by maintainers' : "let the writer's account push to the branch";
  const next: Partial<Record<RefusalKind, string>> = {
    conflict: `Merge ${base} into the branch, and resolve the conflict.`,
    forbidden: `${byHand} Or ${rights}.`,
    workflows: `${byHand} Or give the writer the permission Workflows: write.`,
  };
  const what = kind === 'conflict' ? 'conflicts with it' : 'the writer may not update it';
  return { message: `The pull request is behind ${base}, and ${what}. ${reason}`, next: next[kind] ?? byHand };
}
