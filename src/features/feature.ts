// What a feature can add to Headlock. Every command loads every feature's index.ts, so only rules and parts are given
// outright: all that is slow to load, or does I/O, comes from a function that imports it.
import type { Command } from 'commander';
import type * as z from 'zod';
import type { BuiltInPartName, Facts } from '../core/evidence/evidence.ts';
import type { Rewinder } from '../core/evidence/past.ts';
import type { Needs } from '../core/policy/needs.ts';
import type { RuleKind } from '../core/rules/rule.ts';
import type { Collectors } from '../forges/forge.ts';
import type { Sources } from '../gate/collect/sources.ts';
import type { Calibrator, OutputFormat, PolicyFormat } from './hooks.ts';

/** The value of each part of the evidence that a feature owns. The feature adds its own with `declare module`. */
export interface FeatureFacts {}

export type FeaturePartName = keyof FeatureFacts;

export interface FeaturePart<Name extends FeaturePartName> {
  /** As a sentence names it, such as "the scores". */
  readonly title: string;
  /** Stored evidence must open for ever, so a later field is optional. */
  readonly schema: z.ZodType<FeatureFacts[Name]>;
  /** Gives the part in full, or throws. It is called only if a rule of the policy needs the part. */
  collect(sources: Sources, needs: Needs, fromForge: Collectors): Promise<Facts[Name]>;
  readonly rewind: Rewinder<Name>;
  /** Set where a rate limit on reading it may be another service's, and says nothing of the forge. */
  readonly readsOtherServices?: true;
}

export interface Feature<Name extends FeaturePartName> {
  readonly parts?: { readonly [Each in Name]: FeaturePart<Each> };
  /** They may need the built-in parts and this feature's own. */
  readonly rules?: readonly RuleKind<unknown, BuiltInPartName | NoInfer<Name>>[];
  /** Runs after the built-in commands were added, so it can add to those too. */
  readonly commands?: () => Promise<{ registerCommands(program: Command): void }>;
  /** More values of `--format` for `check`, `merge` and `audit`. */
  readonly outputFormats?: Readonly<Record<string, () => Promise<OutputFormat>>>;
  /** Another language in which a base policy can be written. */
  readonly policyFormat?: PolicyFormat;
  /** More kinds of file for `calibrate`, each by the top-level key that marks it. */
  readonly calibrators?: Readonly<Record<string, () => Promise<Calibrator>>>;
  /** The top-level key that marks each of its YAML files, and the command that reads it. `policy lint` points there. */
  readonly fileKeys?: Readonly<Record<string, string>>;
}

export type AnyFeature = Omit<Feature<FeaturePartName>, 'parts'>;

/** These two fill as the list loads. Import FEATURES and FEATURE_PARTS from index.ts, which waits for that. */
export const addedFeatures: AnyFeature[] = [];
export const addedParts = new Map<FeaturePartName, FeaturePart<FeaturePartName>>();

export function addFeature<Name extends FeaturePartName = never>({ parts, ...feature }: Feature<Name>): void {
  addedFeatures.push(feature);
  for (const [name, part] of Object.entries(parts ?? {}))
    addedParts.set(name as FeaturePartName, part as FeaturePart<FeaturePartName>);
}
