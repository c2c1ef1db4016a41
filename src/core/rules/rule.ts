import type * as z from 'zod';
import type { Change, Evidence, Facts, PartName } from '../evidence/evidence.ts';
import type { Outcome } from '../result.ts';
import type { Instant } from '../time.ts';

/** An account that is no human, whatever the forge says. Logins are in lower case. */
export type Agents = ReadonlyMap<string, { readonly operators: readonly string[] }>;

export interface Context {
  readonly change: Change;
  /** For the parts that a rule needs only under some options. */
  readonly evidence: Evidence;
  readonly now: Instant;
  readonly agents: Agents;
}

/** What collectors and the always-in-force conditions must know about one use of a rule. */
export interface Demands {
  /** Parts beyond the rule's `needs`. */
  readonly parts?: readonly PartName[];
  /** Files on the default branch that the rule reads. They govern the gate, as the policy does. */
  readonly files?: readonly string[];
  /** Accounts whose words the rule reads as a machine's. */
  readonly reviewers?: readonly string[];
  readonly teams?: readonly string[];
  /** The requirements nested in this one. */
  readonly nested?: readonly Requirement[];
}

export interface RuleKind<Options = unknown, Needed extends PartName = PartName> {
  readonly kind: string;
  /** One or two sentences for the reference. */
  readonly summary: string;
  readonly options: z.ZodType<Options>;
  /** The meaning of each reason code that the rule can give. */
  readonly codes: Readonly<Record<string, string>>;
  /** If one of these is unobserved, the rule is unknown and `assess` is not called. */
  readonly needs: readonly Needed[];
  demands?(options: Options): Demands;
  assess(options: Options, facts: Pick<Facts, Needed>, context: Context): Outcome;
}

/** A rule kind with its options, ready to assess. */
export interface Requirement<Options = unknown> {
  readonly rule: RuleKind<Options>;
  readonly options: Options;
}

export function defineRule<Options, Needed extends PartName = never>(
  rule: RuleKind<Options, Needed>,
): RuleKind<Options, Needed> {
  return rule;
}
