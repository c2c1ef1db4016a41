import type { Check, CheckState, Facts } from '../../evidence/evidence.ts';
import { type Decoy, OUTSIDER } from '../decoy.ts';
import { forgeSelectors, type Selector } from './selector.ts';

const EVERY_CHECK: Selector = { label: 'every check', selects: () => true };
const STRANGE_SOURCE = { app: OUTSIDER.login, appId: null, workflow: null, event: null, suite: null };
const STRANGE_FAILURE: Check = {
  ...STRANGE_SOURCE,
  name: 'decoy',
  state: 'failure',
  detail: 'failure',
  triggeredAt: null,
  startedAt: null,
  completedAt: null,
};

export function checkDecoys(
  named: readonly Selector[],
  { checks, requiredChecks }: Pick<Facts, 'checks' | 'requiredChecks'>,
): Decoy[] {
  const required = [...named, ...forgeSelectors(requiredChecks, checks)];
  return [
    {
      name: 'other-check-red',
      story: 'A check that nothing requires is red.',
      facts: { checks: [...checks, STRANGE_FAILURE] },
      advice: 'Narrow "ignore" to the checks that may be red.',
    },
    ...(required.length > 0 ? required : [EVERY_CHECK]).flatMap((selector) => mutated(selector, checks)),
  ];
}

function mutated({ label, selects, name }: Selector, checks: readonly Check[]): Decoy[] {
  const altered = (fields: Partial<Check>): Pick<Facts, 'checks'> => ({
    checks: checks.map((check) => (selects(check) ? { ...check, ...fields } : check)),
  });
  const inState = (state: CheckState): Decoy => ({
    name: `check-${state}`,
    story: `The state of ${label} is ${state}.`,
    facts: altered({ state, detail: state }),
  });
  const real = checks.find((check) => selects(check) && check.state === 'success' && !check.own);
  return [
    ...(['skipped', 'failure', 'running'] as const).map(inState),
    {
      name: 'check-absent',
      story: `The head has no run of ${label}.`,
      facts: { checks: checks.filter((check) => !selects(check)) },
    },
    {
      name: 'check-from-other-app',
      story: `Another app reports ${label}, and the real one never ran.`,
      facts: altered(STRANGE_SOURCE),
      advice: `Pin it to its app: require: [${JSON.stringify({ name: name ?? real?.name, app: real?.app })}]`,
    },
  ];
}
