import { whyEarly } from '../evidence/currency.ts';
import type { Facts, LabelEvent } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import { isTeam, membersOf } from '../evidence/people.ts';
import { failed, type Outcome, passed, retryingAt } from '../result.ts';
import type { Context, Demands } from '../rules/rule.ts';
import { listOf } from '../text/phrases.ts';
import { type Instant, instantOf, isAfter } from '../time.ts';
import type { Waiver } from './schema.ts';

export const WAIVER_CODES = {
  waived: 'The rule did not pass, but a waiver covers it. The status is `passed`.',
  'waiver-void': "A waiver's label is on the pull request, but does not count.",
};

const PARTS = ['labels', 'labelEvents', 'history'] as const;

export function waiverDemands({ by }: Waiver): Demands {
  return { parts: PARTS, teams: by.filter(isTeam) };
}

/** The outcome of a rule that did not pass, once its waivers are taken into account. */
export function withWaivers(outcome: Outcome, waivers: readonly Waiver[], context: Context): Outcome {
  const { labels } = context.evidence;
  const claims = waivers
    .filter(
      (waiver) => labels.observed && labels.value.some((label) => label.toLowerCase() === waiver.label.toLowerCase()),
    )
    .map((waiver) => given(context.evidence, PARTS, (facts) => assessWaiver(waiver, facts, context)));
  const live = claims.find((claim) => claim.status === 'passed');
  if (live) return { ...live, message: `${live.message} Waived: ${outcome.message}` };
  if (claims.length === 0) return outcome;
  const message = [outcome, ...claims].map((each) => each.message).join(' ');
  return outcome.children
    ? { ...outcome, message, children: [...outcome.children, ...claims] }
    : { ...outcome, message };
}

function assessWaiver(waiver: Waiver, facts: Pick<Facts, (typeof PARTS)[number]>, context: Context): Outcome {
  const afresh = `Have one of ${listOf(waiver.by)} remove the label ${waiver.label} and apply it again.`;
  const isVoid = (why: string, next = afresh): Outcome =>
    failed('waiver-void', `The waiver ${waiver.id} does not count: ${why}.`, next);
  if (!facts.labels.includes(waiver.label))
    return isVoid(
      `the pull request's label differs from ${waiver.label} in letter case`,
      `Rename the label to ${waiver.label}. ${afresh}`,
    );
  const events = facts.labelEvents.filter(({ label }) => label === waiver.label);
  const lastMs = events.reduce((last, { at }) => Math.max(last, Date.parse(at)), -Infinity);
  // Events with the same timestamp cannot be ordered, so all of them must be valid.
  const newest = events.filter(({ at }) => Date.parse(at) === lastMs);
  const [applied] = newest;
  if (!applied) return isVoid('nothing records who applied its label');
  const otherId = newest.find(({ labelId }) => labelId !== undefined && labelId !== waiver['label-id'])?.labelId;
  if (otherId !== undefined) {
    return isVoid(
      `any writer can rename a label here, and "label-id" in the policy is not this label's id, ${otherId}`,
      `If this is the right label, set "label-id: ${otherId}" in the waiver.`,
    );
  }
  const endsAt = instantOf(lastMs + waiver.for);
  const flaw = newest.map((event) => whyVoid(event, waiver, endsAt, facts, context)).find((why) => why !== null);
  if (flaw) return isVoid(flaw);
  return retryingAt(
    passed(`${applied.by.login} applied the waiver ${waiver.id} at ${applied.at}, until ${endsAt}.`, 'waived'),
    endsAt,
  );
}

function whyVoid(
  event: LabelEvent,
  waiver: Waiver,
  endsAt: Instant,
  { history }: Pick<Facts, 'history'>,
  context: Context,
): string | null {
  const login = event.by.login.toLowerCase();
  if (!event.added) return 'its label was removed';
  if (event.editedSince) return 'its label was edited after it was applied';
  const mayApply = waiver.by
    .map((name) => membersOf(name, context.evidence.teams))
    .some((members) => members.observed && members.value.includes(login));
  if (!mayApply) return `${event.by.login} is not known to be among ${listOf(waiver.by)}`;
  if (history.headArrivedAt === null) return 'it is not yet known when the head was pushed, so the label may be older';
  const early = whyEarly(event.at, context.change, history);
  if (early) return `its label ${early}`;
  return isAfter(endsAt, context.now) ? null : `it ended at ${endsAt}`;
}
