// The smallest post that gives each verdict, so that a calibration case needs no real body.
import type { Check, Review } from '../evidence/evidence.ts';

export interface Opinion {
  readonly commit: string;
  readonly findings: number;
  readonly score: number;
  readonly risk?: number;
}

export interface SamplePost {
  readonly comments?: readonly string[];
  readonly review?: Pick<Review, 'state' | 'body'>;
  readonly check?: Pick<Check, 'name' | 'state' | 'outputTitle' | 'output'>;
}

export function sampleReview(body: string): SamplePost {
  return { review: { state: 'commented', body } };
}

export function sampleFormalReview({ findings }: Opinion): SamplePost {
  return { review: { state: findings > 0 ? 'changes-requested' : 'approved', body: '' } };
}
