import type { History } from '../../../../core/evidence/evidence.ts';
import { unobserved } from '../../../../core/evidence/part.ts';
import type { SignedVerification } from '../evidence.ts';
import { failed, type Outcome, passed, pending, retryingAt, unseen } from '../../../../core/result.ts';
import { listOf, shortSha } from '../../../../core/text/phrases.ts';
import { formatDuration, type Instant, instantOf, isAfter } from '../../../../core/time.ts';
import { type Decoy, olderHead } from '../../../../core/rules/decoy.ts';
import { defineRule } from '../../../../core/rules/rule.ts';
import { VerifiedOptions } from './options.ts';

const PINS = ['policy', 'verifier', 'trust'] as const;
const RUN_IT = 'Run headlock verify on the head with a signing key, and post its comment.md on the pull request.';

export const verified = defineRule({
  kind: 'verified',
  summary:
    'A key in `keys` signed a passing result of `headlock verify` for this head, merge base, policy and executable. It comes in a comment, or in the file that HEADLOCK_VERIFY_RESULT names.',
  options: VerifiedOptions,
  codes: {
    'verify-missing': 'No result is signed by a key in `keys`.',
    'verify-stale': 'The result is for another head, came before the base changed, or is older than `max-age`.',
    'verify-other-pins': 'The result for the head is for another policy, executable or trust file.',
    'verify-other-base': 'The pass for the head was against another base than the merge base.',
    'verify-denied': 'The latest result for the head is a denial.',
  },
  needs: ['verifications', 'history'],
  demands: () => ({ postMarkers: ['{"payloadType":'] }),
  onCombinedCommit: () => null,
  assess(options, { verifications: { results, refused, mergeBase }, history }, { change, now }) {
    const head = shortSha(change.head);
    const signed = results.filter(({ key }) => options.keys.includes(key)).toSorted(latestFirst);
    const forHead = signed.filter((result) => result.head === change.head);
    const pinned = forHead.filter((each) => wrongPins(each, options).length === 0);
    // A verifier sees only the way from its base to the head, so a later base hides what the pull request did before
    // it.
    const result = pinned.find(({ verdict, base }) => verdict === 'deny' || (mergeBase && base === mergeBase));
    if (result)
      return assessResult(result, `${head} under ${result.profile}, in ${result.source}`, options, history, now);

    if (pinned[0]) {
      if (!mergeBase) return unseen('the merge base', unobserved('the evidence lacks it'));
      return pending(
        'verify-other-base',
        `${head} was verified against ${nameOf(pinned[0].base)}, but the merge base is ${shortSha(mergeBase)}.`,
        `Run headlock verify again with --base ${mergeBase}, and post its comment.md on the pull request.`,
      );
    }
    const stopShort = (code: string, message: string): Outcome =>
      pending(code, [message, ...refused].join(' '), RUN_IT);
    if (forHead[0])
      return stopShort('verify-other-pins', `${head} was verified with ${listOf(wrongPins(forHead[0], options))}.`);
    if (!signed[0]) return stopShort('verify-missing', 'No verify result is signed by a key of this rule.');
    return stopShort(
      'verify-stale',
      `The latest verify result is for ${nameOf(signed[0].head)}, but the head is ${head}.`,
    );
  },
  decoys(_options, { verifications }, { change }) {
    const decoy = (name: string, story: string, fields: Partial<SignedVerification>): Decoy => {
      const results = verifications.results.map((result) => ({ ...result, ...fields }));
      return { name, story, facts: { verifications: { ...verifications, results } } };
    };
    const digest = '0'.repeat(64);
    return [
      decoy('verify-of-old-head', 'The verify result is for an older head.', { head: olderHead(change.head) }),
      decoy('verify-against-itself', 'The head was verified against itself.', { base: change.head }),
      decoy('verify-by-other-key', 'Another key signed the verify result.', { key: '' }),
      decoy('verify-by-other-executable', 'Another executable gave the verify result.', { verifier: digest }),
      decoy('verify-under-other-policy', 'The verifier ran under another policy.', { policy: digest }),
      decoy('verify-denied', 'The verifier denied the head.', { verdict: 'deny' }),
    ];
  },
});

function nameOf(commit: string | null): string {
  return commit ? shortSha(commit) : 'a folder';
}

/** By the signed time, so that posting an old pass again does not outrank a denial. A denial wins a tie. */
function latestFirst(a: SignedVerification, b: SignedVerification): number {
  return Date.parse(b.at) - Date.parse(a.at) || Number(a.verdict === 'pass') - Number(b.verdict === 'pass');
}

function wrongPins(result: SignedVerification, options: VerifiedOptions): string[] {
  return PINS.flatMap((name) => {
    const [wanted, used] = [options[`${name}-sha256`], result[name]];
    if (wanted === undefined || wanted === used) return [];
    return used ? `the ${name} digest ${used}, not ${wanted}` : `no ${name} file`;
  });
}

function assessResult(
  { verdict, reasons, at }: SignedVerification,
  subject: string,
  { 'max-age': maxAge }: VerifiedOptions,
  { baseChangedAt }: History,
  now: Instant,
): Outcome {
  if (verdict === 'deny')
    return failed('verify-denied', `The verifier denied ${subject}: ${listOf(reasons)}.`, 'Fix what its report names.');
  const stale = (why: string): Outcome => pending('verify-stale', `The verifier passed ${subject}, ${why}.`, RUN_IT);
  if (isAfter(at, now)) return retryingAt(stale(`but the result is dated in the future, at ${at}`), at);
  if (baseChangedAt && !isAfter(at, baseChangedAt)) return stale('before the base changed');
  const endsAt = maxAge === undefined ? null : instantOf(Date.parse(at) + maxAge);
  if (maxAge !== undefined && endsAt && !isAfter(endsAt, now)) return stale(`over ${formatDuration(maxAge)} ago`);
  return retryingAt(passed(`The verifier passed ${subject}.`), endsAt);
}
