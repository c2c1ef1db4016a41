// What a count of passes says about the true pass rate.

export interface PassCount {
  readonly passed: number;
  readonly total: number;
}

/** The rate below which a Beta(alpha, beta) variable falls with the given probability. */
export type BetaQuantile = (probability: number, alpha: number, beta: number) => number;

export const DEFAULT_CONFIDENCE = 0.95;

const MOST_OUTCOMES = 2 ** 30;

/** The library takes longer to load than a decision takes, so only those who need it wait for it. */
export async function loadBetaQuantile(): Promise<BetaQuantile> {
  const { beta } = (await import('jstat')).default;
  return (...parameters) => beta.inv(...parameters);
}

/** The exact one-sided lower confidence bound of Clopper and Pearson. */
export function lowerBound(quantile: BetaQuantile, { passed, total }: PassCount, confidence: number): number {
  return passed === 0 ? 0 : quantile(1 - confidence, passed, total - passed + 1);
}

/** The fewest further passes after which the sample is enough. Null if no number within reach is. */
export function passesNeeded({ passed, total }: PassCount, isEnough: (sample: PassCount) => boolean): number | null {
  const suffices = (more: number): boolean => isEnough({ passed: passed + more, total: total + more });
  let [tooFew, enough] = [0, 1];
  for (; !suffices(enough); [tooFew, enough] = [enough, enough * 2]) if (enough >= MOST_OUTCOMES) return null;
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) / 2;
    if (suffices(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}

/** Two decimals, or as many as it takes not to look equal to `threshold` when it is not. */
export function percent(rate: number, threshold = 1): string {
  const shown = (value: number, decimals: number): string => `${(value * 100).toFixed(decimals)}%`;
  const decimals = [2, 3, 4, 6, 8].find((each) => shown(rate, each) !== shown(threshold, each)) ?? 2;
  return shown(rate, decimals);
}
