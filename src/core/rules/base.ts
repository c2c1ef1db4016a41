import * as z from 'zod';
import type { Check } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import { allOf, failed, type Outcome, passed, pending, retryingAt } from '../result.ts';
import { countOf, listOf } from '../text/phrases.ts';
import { instantOf } from '../time.ts';
import { latestRuns } from './checks/latest-runs.ts';
import { isCi } from './checks/triggers.ts';
import { type Decoy, present } from './decoy.ts';
import { type Context, defineRule } from './rule.ts';

/** No event on a pull request tells that its base's CI has ended. */
const POLL_MS = 120_000;

const Options = z
  .strictObject({
    'max-behind': z.int().min(0).optional().describe('The most commits of the base that the head may lack.'),
    green: z.boolean().default(false).describe("CI has succeeded on the base's tip, and none of it is red or running."),
  })
  .refine(
    (options) => options.green || options['max-behind'] !== undefined,
    'Requires nothing\nAdd "max-behind: 0", "green: true", or both.',
  );

export const base = defineRule({
  kind: 'base',
  summary:
    'The pull request is close enough to its base, and the base is green. It is for teams that use only the status: the writer updates no branch that this rule holds. Give it a waiver, so that the fix of a red base can land.',
  options: Options,
  codes: {
    'base-ahead': 'The head lacks more commits of the base than `max-behind`.',
    'base-red': "A check is red on the base's tip.",
    'base-untested': "CI is running on the base's tip, or has not succeeded there.",
  },
  needs: [],
  onCombinedCommit: () => null,
  demands: ({ 'max-behind': most, green }) => ({
    parts: [...(most === undefined ? [] : (['behind'] as const)), ...(green ? (['baseChecks'] as const) : [])],
  }),
  assess: ({ 'max-behind': most, green }, _facts, context) =>
    allOf([
      ...(most === undefined
        ? []
        : [given(context.evidence, ['behind'], ({ behind }) => isClose(behind, most, context))]),
      ...(green ? [given(context.evidence, ['baseChecks'], ({ baseChecks }) => isGreen(baseChecks, context))] : []),
    ]),
  decoys({ 'max-behind': most, green }, _facts, { evidence: { baseChecks } }) {
    const checks = baseChecks.observed ? baseChecks.value : [];
    const inState = (state: Check['state'], story: string): Decoy => ({
      name: `base-${state}`,
      story,
      facts: { baseChecks: checks.map((check) => ({ ...check, state })) },
    });
    return present(
      most !== undefined && {
        name: 'base-ahead',
        story: 'The base is one commit too far ahead.',
        facts: { behind: most + 1 },
      },
      green && inState('failure', 'The base is red.'),
      green && inState('running', 'CI is still running on the base.'),
      green && { name: 'base-unchecked', story: 'No CI ran on the base.', facts: { baseChecks: [] } },
    );
  },
});

function isClose(behind: number, most: number, { change }: Context): Outcome {
  const message = `It is ${countOf(behind, 'commit')} behind ${change.base}, and may be ${most}.`;
  return behind <= most
    ? passed(message)
    : failed('base-ahead', message, `Merge ${change.base} into it, or rebase it.`);
}

function isGreen(checks: readonly Check[], { change, agents, now }: Context): Outcome {
  const runs = latestRuns(checks.filter((check) => !check.own && !check.optional && isCi(check, agents)));
  const named = (state: Check['state']): string[] =>
    runs.flatMap(({ check }) => (check.state === state ? check.name : []));
  const later = (outcome: Outcome): Outcome => retryingAt(outcome, instantOf(Date.parse(now) + POLL_MS));
  const [red, running] = [named('failure'), named('running')];
  if (red.length > 0) {
    const next = `Run it again, or fix ${change.base}. If this is the fix, use a waiver.`;
    return later(failed('base-red', `${listOf(red)} failed on ${change.base}.`, next));
  }
  if (running.length > 0)
    return later(pending('base-untested', `${listOf(running)} is running on ${change.base}.`, 'Wait for it.'));
  return named('success').length > 0
    ? passed(`${change.base} is green.`)
    : later(
        pending(
          'base-untested',
          `No check has succeeded on the tip of ${change.base}.`,
          `Wait, or run CI on ${change.base}.`,
        ),
      );
}
