// What will become of a pull request, as far as a reader can tell.
import { coverageOf } from '../../core/policy/grants.ts';
import { observe } from '../../forges/collecting.ts';
import type { Prospect } from '../../forges/forge.ts';
import type { LiveJudgement } from './index.ts';
import type { Judgement } from './judgement.ts';

export type LandingState =
  | 'not-granted'
  | 'not-allowed'
  | 'shadow'
  | 'ready'
  | 'behind'
  | 'updating'
  | 'queued'
  | 'refused'
  | 'merged'
  | 'closed';

export interface LandingForecast {
  readonly state: LandingState;
  /** The id of the grant that covers it. */
  readonly grant: string | null;
  readonly message: string;
}

/** The forge is asked only about a pull request that the writer could act on. Saved evidence cannot be asked about. */
export async function forecastLanding(judgement: Judgement | LiveJudgement): Promise<LandingForecast> {
  const { policy, evidence, decision } = judgement;
  const { state } = decision.change;
  if (state !== 'open') return { state, grant: null, message: `The pull request is ${state}.` };
  const { grants, outcome } = coverageOf(policy, evidence, decision.decidedAt);
  const grant = grants[0]?.id ?? null;
  if (grant === null)
    return { state: 'not-granted', grant, message: `Headlock will not merge the pull request. ${outcome.message}` };
  if (policy.mode !== 'enforce')
    return {
      state: 'shadow',
      grant,
      message: `The grant ${grant} covers the pull request, but in shadow mode nothing is merged.`,
    };
  if (decision.verdict !== 'allow') {
    const isUpdated = evidence.history.observed && evidence.history.value.updatedFrom !== undefined;
    return isUpdated && decision.verdict === 'wait'
      ? {
          state: 'updating',
          grant,
          message: 'The branch was brought up to date, and merges once the new head is allowed.',
        }
      : {
          state: 'not-allowed',
          grant,
          message: `Once the pull request is allowed, the writer lands it under the grant ${grant}.`,
        };
  }
  const prospect = 'reading' in judgement ? await observe(() => judgement.reading.prospect(policy.needs)) : null;
  const [landing, message] = prospect?.observed
    ? forecastOf(judgement, prospect.value)
    : (['ready', 'The writer may land the pull request. Whether it is behind its base was not read.'] as const);
  return { state: landing, grant, message };
}

function forecastOf({ policy, decision }: Judgement, { isBehind, obstacle, queue }: Prospect): [LandingState, string] {
  const { base } = decision.change;
  if (queue === 'joined') return ['queued', "The pull request is in the forge's merge queue."];
  if (obstacle === 'protection')
    return ['refused', `The protection of ${base} blocks the pull request, whose page says what is missing.`];
  if (queue === 'open') return ['ready', "The writer will add the pull request to the forge's merge queue."];
  if (policy.landing === 'update' && (isBehind || obstacle))
    return [
      'behind',
      `The pull request is behind ${base}. The writer will update it in its turn, and merge it once CI passes.`,
    ];
  if (obstacle) return ['refused', `${base} only takes pull requests that are up to date. Update the branch.`];
  return policy.landing === 'queue'
    ? ['queued', `Headlock's queue will test the pull request with ${base}, and then merge it.`]
    : ['ready', 'The writer will merge the pull request.'];
}
