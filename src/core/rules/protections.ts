import * as z from 'zod';
import type { Protection } from '../evidence/evidence.ts';
import { oneOrMany } from '../policy/values.ts';
import { allOf, failed, type Outcome, passed, unknown } from '../result.ts';
import { listOf } from '../text/phrases.ts';
import { GATE_STATUS } from './checks/selector.ts';
import { defineRule } from './rule.ts';

interface Guarantee {
  /** Null where the token cannot see it. */
  readonly holds: (protection: Protection) => boolean | null;
  /** Completes "main …". */
  readonly claim: string;
  readonly breach: (protection: Protection) => string;
  readonly breached: Partial<Protection>;
  readonly code: string;
  readonly next: string;
}

const GUARANTEES = {
  protected: {
    holds: (protection) => protection.protected,
    claim: 'is protected',
    breach: () => 'is not protected',
    breached: { protected: false },
    code: 'base-unprotected',
    next: 'Protect the branch.',
  },
  'gate-required': {
    holds: ({ gateRequired }) => gateRequired,
    claim: `requires the status ${GATE_STATUS}`,
    breach: () => `does not require the status ${GATE_STATUS}`,
    breached: { gateRequired: false },
    code: 'gate-not-required',
    next: `Add ${GATE_STATUS} to the branch's required checks.`,
  },
  'no-bypass': {
    // Nobody is listed as bypassing a protection that does not exist.
    holds: ({ protected: isProtected, bypassers }) => isProtected && bypassers && bypassers.length === 0,
    claim: 'lets nobody bypass its protection',
    breach: ({ bypassers }) =>
      bypassers?.length ? `lets ${listOf(bypassers)} bypass its protection` : 'has no protection, so it binds nobody',
    breached: { bypassers: ['administrators'] },
    code: 'bypass-allowed',
    next: 'Empty the bypass list, and apply the protection to administrators too.',
  },
  'no-direct-push': {
    holds: ({ directPushBlocked }) => directPushBlocked,
    claim: 'refuses direct pushes',
    breach: () => 'accepts direct pushes',
    breached: { directPushBlocked: false },
    code: 'direct-push-allowed',
    next: 'Require a pull request for the branch.',
  },
  'no-deletion': {
    holds: ({ deletionBlocked }) => deletionBlocked,
    claim: 'cannot be deleted',
    breach: () => 'can be deleted',
    breached: { deletionBlocked: false },
    code: 'deletion-allowed',
    next: "Forbid the branch's deletion.",
  },
} satisfies Record<string, Guarantee>;

const NAMES = Object.keys(GUARANTEES) as (keyof typeof GUARANTEES)[];

export const protections = defineRule({
  kind: 'protections',
  summary: "The forge's own protection of the base branch is in place. What the token cannot see is unknown.",
  options: z.strictObject({
    require: oneOrMany(z.enum(NAMES))
      .default(['protected', 'gate-required', 'no-bypass'])
      .describe(`Some of: ${NAMES.map((name) => `\`${name}\``).join(', ')}.`),
  }),
  codes: {
    ...Object.fromEntries(
      Object.values(GUARANTEES).map(({ code, claim }) => [code, `It is not true that the base ${claim}.`]),
    ),
    'protection-hidden': 'The token cannot see a required part of the protection.',
  },
  needs: ['protection'],
  onCombinedCommit: () => null,
  assess: ({ require }, { protection }, { change }) => assessGuarantees(require, protection, change.base),
  decoys: ({ require }, facts) =>
    require.map((name) => {
      const { code, breach, breached }: Guarantee = GUARANTEES[name];
      const protection = { ...facts.protection, ...breached };
      return { name: code, story: `The base ${breach(protection)}.`, facts: { protection } };
    }),
});

export function assessGuarantees(names: typeof NAMES, protection: Protection, base: string): Outcome {
  return allOf(names.map((name) => assessGuarantee(GUARANTEES[name], protection, base)));
}

function assessGuarantee(
  { holds, claim, breach, code, next }: Guarantee,
  protection: Protection,
  base: string,
): Outcome {
  const isMet = holds(protection);
  if (isMet === null)
    return unknown(
      'protection-hidden',
      `The token cannot see whether ${base} ${claim}.`,
      "Use a token that can read the repository's administration settings.",
    );
  return isMet ? passed(`The base ${base} ${claim}.`) : failed(code, `The base ${base} ${breach(protection)}.`, next);
}
