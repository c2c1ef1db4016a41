import { mapPart, NOT_COLLECTED, unobserved } from '../../../../core/evidence/part.ts';
import type { Tally } from '../evidence.ts';
import { failed, type Outcome, passed, retryingAt, unknown, unseen } from '../../../../core/result.ts';
import { lowerBound, passesNeeded, type PassCount } from '../../../../core/statistics/rates.ts';
import { countOf } from '../../../../core/text/phrases.ts';
import { formatDuration, type Instant, instantOf, isAfter } from '../../../../core/time.ts';
import type { Decoy } from '../../../../core/rules/decoy.ts';
import { defineRule } from '../../../../core/rules/rule.ts';
import { keyOf, TrackRecordOptions } from './options.ts';
import { describeFigures, describePopulation, describeThreshold, sourceName } from './wording.ts';

/** A tally cannot be moved to another window. It is valid for this long after it was taken. */
const TALLY_LIFE_MS = 3_600_000;

export const trackRecord = defineRule({
  kind: 'track-record',
  summary:
    'Enough past outcomes passed: the exact lower confidence bound of their pass rate reaches `min-rate`. They come from a file, from MLflow or from the ledger.',
  options: TrackRecordOptions,
  codes: {
    'track-record-low': 'The lower bound, or the rate, is below `min-rate`.',
    'track-record-empty': 'There is no readable outcome in the window.',
    'track-record-wrong-cohort': 'The only outcomes are from other cohorts or labellers.',
    'track-record-thin': 'There are fewer readable outcomes than `min-samples`.',
    'track-record-stale': 'The newest outcome is older than `max-age`.',
    'track-record-incomplete': 'Some outcomes are not judged, and the rule would fail if they did.',
  },
  needs: ['trackRecords'],
  onCombinedCommit: () => null,
  demands: ({ population: { source } }) => ({ files: 'scores' in source ? [source.scores] : [] }),
  assess(options, { trackRecords }, { now }) {
    const key = keyOf(options.population);
    const tally = trackRecords.find(({ population }) => population === key)?.tally ?? NOT_COLLECTED;
    const source = sourceName(options.population);
    if (!tally.observed) return unseen(source, tally);
    const age = Date.parse(now) - Date.parse(tally.value.until);
    if (age < 0 || age > TALLY_LIFE_MS)
      return unseen(source, unobserved(`it was counted for the window that ends at ${tally.value.until}`));
    const outcome = assessTally(tally.value, options, now);
    return { ...outcome, message: `${outcome.message} ${describePopulation(tally.value, options.population)}` };
  },
  decoys(_options, { trackRecords }) {
    const decoy = (name: string, story: string, mutate: (outcomes: PassCount) => PassCount): Decoy => {
      const spoiled = (tally: Tally): Tally => ({ ...tally, outcomes: mutate(tally.outcomes) });
      const records = trackRecords.map((record) => ({ ...record, tally: mapPart(record.tally, spoiled) }));
      return { name, story, facts: { trackRecords: records }, advice: 'Raise "min-rate".' };
    };
    return [
      decoy('record-empty', 'No outcome was judged.', () => ({ passed: 0, total: 0 })),
      decoy('record-poor', 'Half of the outcomes failed.', ({ total }) => ({ passed: Math.floor(total / 2), total })),
    ];
  },
});

/** The population's status comes first: only a sound one has a value that can pass or fail. */
function assessTally(tally: Tally, options: TrackRecordOptions, now: Instant): Outcome {
  const { outcomes, unreadable, unjudged, newest } = tally;
  if (outcomes.total === 0 || newest === null) return whyEmpty(tally);

  const { quantile, confidence, measure, 'min-rate': minRate, 'min-samples': minSamples, 'max-age': maxAge } = options;
  const boundOf = (each: PassCount): number => lowerBound(quantile, each, confidence);
  const isEnough = (each: PassCount): boolean =>
    (measure === 'rate' ? each.passed / each.total : boundOf(each)) >= minRate;
  const sample = { passed: outcomes.passed, total: outcomes.total + unreadable.count };
  const worstCase = { passed: sample.passed, total: sample.total + unjudged };
  const figures = describeFigures(sample, boundOf(sample), options);
  const threshold = describeThreshold(options);
  const remedy = (): string => {
    const needed = passesNeeded(worstCase, isEnough);
    if (needed === null) return 'No run of clean outcomes would pass while these failures are in the window.';
    return `${countOf(Math.max(needed, minSamples - outcomes.total), 'more clean outcome')} would pass.`;
  };

  if (outcomes.total < minSamples)
    return unknown('track-record-thin', `${figures}, but ${minSamples} readable outcomes are needed.`, remedy());
  const freshUntil = maxAge === undefined ? null : instantOf(Date.parse(newest) + maxAge);
  if (maxAge !== undefined && freshUntil && isAfter(now, freshUntil)) {
    const message = `${figures}, but the newest, from ${newest}, is over ${formatDuration(maxAge)} old.`;
    return unknown('track-record-stale', message, 'Judge recent outcomes.');
  }
  if (!isEnough(sample)) return failed('track-record-low', `${figures}, short of ${threshold}.`, remedy());
  if (!isEnough(worstCase)) {
    const message = `${figures}, but ${countOf(unjudged, 'outcome')} with no judgement could bring it short of ${threshold}.`;
    return unknown('track-record-incomplete', message, `Judge them. Otherwise: ${remedy()}`);
  }
  return retryingAt(passed(`${figures}, which meets ${threshold}.`), freshUntil);
}

function whyEmpty({ leftOut, unreadable }: Tally): Outcome {
  if (unreadable.count === 0 && leftOut.otherCohort + leftOut.otherLabeller > 0) {
    const next = 'Judge outcomes of this cohort, or correct "cohort" and "labeller".';
    return unknown('track-record-wrong-cohort', 'No outcome is from this cohort and labeller.', next);
  }
  const next = unreadable.count > 0 ? 'Fix the rows named here.' : 'Judge some outcomes, or widen "window".';
  return unknown('track-record-empty', 'There is no readable outcome in the window.', next);
}
