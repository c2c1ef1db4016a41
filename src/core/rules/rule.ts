import type * as z from 'zod';
import type { Change, ChangedFile, Evidence, Facts, PartName } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import type { Outcome } from '../result.ts';
import type { Instant } from '../time.ts';
import type { Decoy } from './decoy.ts';

/** The accounts that are not humans, whatever the forge says, each with its operators. Logins are in lower case. */
export type Agents = ReadonlyMap<string, readonly string[]>;

export interface Context {
  readonly change: Change;
  /** For the parts that a rule needs only under some options: read them with `given`. */
  readonly evidence: Evidence;
  readonly now: Instant;
  readonly agents: Agents;
}

/** What collectors and the built-in checks must know about one use of a rule. */
export interface Demands {
  /** Parts beyond the rule's `needs`. */
  readonly parts?: readonly PartName[];
  /** Files on the default branch that the rule reads. They control the gate, as the policy does. */
  readonly files?: readonly string[];
  /** Accounts whose words the rule reads as a machine's. */
  readonly reviewers?: readonly string[];
  /** Texts that mark a post as one that the rule reads, whoever wrote it. */
  readonly postMarkers?: readonly string[];
  /** Apps whose checks' output the rule reads. */
  readonly outputsOf?: readonly string[];
  readonly teams?: readonly string[];
  /** Whether it limits the lines changed. */
  readonly countsLines?: boolean;
  /** File modes cost a request, so they are read only where they can matter. */
  readonly fileKindsIf?: (files: readonly ChangedFile[]) => boolean;
  /** The requirements nested in this one. */
  readonly nested?: readonly Requirement[];
}

/** How one use of a rule is judged again on a commit that combines several pull requests, as a merge queue builds. */
export interface OnCombinedCommit {
  /** Set where it reads CI's checks. `combined` has the combined commit as its head, and that commit's checks. */
  readonly assess?: (own: Context, combined: Context) => Outcome;
  /** Whether it passes only if checks succeeded. Where no rule does, a default one keeps red commits from landing. */
  readonly requiresChecks: boolean;
  /** Whether it also holds for the files of the pull requests ahead. An approval does not: nobody approved those. */
  readonly coversCombinedDiff: boolean;
}

export interface RuleKind<Options = unknown, Needed extends PartName = PartName> {
  readonly kind: string;
  /** One or two sentences for the reference. */
  readonly summary: string;
  /** May load a library on demand, in an asynchronous transform. */
  readonly options: z.ZodType<Options>;
  /** The meaning of each reason code that the rule can give. */
  readonly codes: Readonly<Record<string, string>>;
  /** If one of these is unobserved, the rule is unknown and `assess` is not called. */
  readonly needs: readonly Needed[];
  demands?(options: Options): Demands;
  assess(options: Options, facts: Pick<Facts, Needed>, context: Context): Outcome;
  /** Null if its outcome on the pull request's own head is enough. */
  onCombinedCommit(options: Options): OnCombinedCommit | null;
  /** Near misses of evidence on which the rule passes. Each of its `needs` going unobserved is one already. */
  decoys?(options: Options, facts: Pick<Facts, Needed>, context: Context): Decoy[];
}

/** A rule kind with its options, ready to assess. */
export interface Requirement {
  readonly rule: RuleKind;
  readonly options: unknown;
}

export function defineRule<Options, Needed extends PartName = never>(
  rule: RuleKind<Options, Needed>,
): RuleKind<Options, Needed> {
  return rule;
}

export function assess({ rule, options }: Requirement, context: Context): Outcome {
  return given(context.evidence, rule.needs, (facts) => rule.assess(options, facts, context));
}

export function requiresChecks({ rule, options }: Requirement): boolean {
  return rule.onCombinedCommit(options)?.requiresChecks ?? false;
}

export function nestedIn({ rule, options }: Requirement): readonly Requirement[] {
  return rule.demands?.(options).nested ?? [];
}

/** The requirement and all that are nested in it. */
export function flatten(requirement: Requirement): Requirement[] {
  return [requirement, ...nestedIn(requirement).flatMap(flatten)];
}
