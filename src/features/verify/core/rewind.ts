import { mapPart } from '../../../core/evidence/part.ts';
import type { Rewinder } from '../../../core/evidence/past.ts';
import { isAfter } from '../../../core/time.ts';
import type { SignedVerification } from './evidence.ts';

/** A result that was signed in time, but not provably posted in time, counts in one view only. */
export const rewindVerifications: Rewinder<'verifications'> = (part, at) => {
  const wasPosted = ({ postedAt }: SignedVerification): boolean => postedAt !== null && !isAfter(postedAt, at);
  const countingEvery = (verdict: SignedVerification['verdict']): typeof part =>
    mapPart(part, ({ results, ...rest }) => ({
      ...rest,
      results: results.filter((result) => !isAfter(result.at, at) && (wasPosted(result) || result.verdict === verdict)),
    }));
  return { strict: countingEvery('deny'), lenient: countingEvery('pass') };
};
