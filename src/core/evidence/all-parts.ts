// The built-in parts together with the features' own.
import { FEATURE_PARTS } from '../../features/index.ts';
import type { PartName, Parts } from './evidence.ts';
import type { Unobserved } from './part.ts';
import { BUILT_IN_PART_NAMES } from './parts.ts';

export const PART_NAMES: readonly PartName[] = [...BUILT_IN_PART_NAMES, ...FEATURE_PARTS.keys()];

/** The parts that are read from the forge alone. */
export const FORGE_PART_NAMES: readonly PartName[] = [
  ...BUILT_IN_PART_NAMES,
  ...[...FEATURE_PARTS].flatMap(([name, { readsOtherServices }]) => (readsOtherServices ? [] : name)),
];

export function allUnobserved(part: Unobserved): Parts {
  return Object.fromEntries(PART_NAMES.map((name) => [name, part])) as Record<PartName, Unobserved>;
}
