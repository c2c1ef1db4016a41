export const DIMENSIONS = [
  'deterministic',
  'source-drift',
  'transition-range',
  'receipts',
  'identity',
  'trust-freshness',
  'witness',
] as const;
export type Dimension = (typeof DIMENSIONS)[number];

export const DIMENSION_TITLES: Readonly<Record<Dimension, string>> = {
  deterministic: 'Deterministic checks',
  'source-drift': 'Source and drift',
  'transition-range': 'Transition range',
  receipts: 'Receipts',
  identity: 'Identity',
  'trust-freshness': 'Trust freshness',
  witness: 'Witness',
};

/** Worst first. */
export const STATUSES = ['fail', 'missing', 'skip', 'partial', 'pass'] as const;
export type DimensionStatus = (typeof STATUSES)[number];

export const PROFILES = ['basic', 'strict-local', 'strict-team'] as const;
type Profile = (typeof PROFILES)[number];

export const REQUIRED_BY_PROFILE: Readonly<Record<Profile, readonly Dimension[]>> = {
  basic: ['deterministic'],
  'strict-local': DIMENSIONS.filter((dimension) => dimension !== 'witness'),
  'strict-team': DIMENSIONS,
};

/** What nobody reported is missing. */
export function worstOf(statuses: readonly (DimensionStatus | undefined)[]): DimensionStatus {
  return STATUSES.find((status) => statuses.includes(status)) ?? 'missing';
}

export function byDimension<T>(valueOf: (dimension: Dimension) => T): Record<Dimension, T> {
  return Object.fromEntries(DIMENSIONS.map((dimension) => [dimension, valueOf(dimension)])) as Record<Dimension, T>;
}
