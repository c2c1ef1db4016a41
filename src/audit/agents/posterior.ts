// The posterior of an agent's clean-merge rate, from a uniform prior, and a draw from it for choosing an agent.
import { sha256 } from '../../core/digest.ts';
import type { BetaQuantile, PassCount } from '../../core/statistics/rates.ts';

export interface Posterior {
  readonly alpha: number;
  readonly beta: number;
  readonly mean: number;
  /** The central 90%. */
  readonly interval: readonly [number, number];
}

export function posteriorOf(quantile: BetaQuantile, { passed, total }: PassCount): Posterior {
  const [alpha, beta] = [passed + 1, total - passed + 1];
  const interval = [quantile(0.05, alpha, beta), quantile(0.95, alpha, beta)] as const;
  return { alpha, beta, mean: alpha / (alpha + beta), interval };
}

/** One draw for Thompson sampling. The same seed gives the same draw. */
export function drawFrom(quantile: BetaQuantile, { alpha, beta }: Posterior, seed: string): number {
  const uniform = (Number.parseInt(sha256(seed).slice(0, 12), 16) + 0.5) / 2 ** 48;
  return quantile(uniform, alpha, beta);
}
