import type { Tally } from '../evidence.ts';
import { percent, type PassCount } from '../../../../core/statistics/rates.ts';
import { countOf, listOf, shortSha } from '../../../../core/text/phrases.ts';
import { formatDuration } from '../../../../core/time.ts';
import type { TrackRecordOptions, Population } from './options.ts';

const LEFT_OUT: Readonly<Record<keyof Tally['leftOut'], string>> = {
  repeated: 'with a repeated id',
  future: 'dated in the future',
  older: 'older than the window',
  otherCohort: 'of other cohorts',
  otherLabeller: 'of other labellers',
  unproven: 'that no receipt or record shows to be of this cohort',
};

export function sourceName({ source }: Population): string {
  if ('scores' in source) return source.scores;
  return 'mlflow' in source ? `the MLflow experiment ${source.mlflow.experiment}` : 'the ledger';
}

export function describeFigures(sample: PassCount, bound: number, options: TrackRecordOptions): string {
  const shown = (rate: number): string => percent(rate, options['min-rate']);
  const rate = shown(sample.passed / sample.total);
  return `${sample.passed} of ${sample.total} passed (${rate}, lower bound ${shown(bound)} at ${share(options.confidence)} confidence)`;
}

export function describeThreshold({ measure, 'min-rate': minRate }: TrackRecordOptions): string {
  return `${measure === 'rate' ? 'a rate' : 'a lower bound'} of ${share(minRate)}`;
}

/** Where the outcomes come from, who labelled them, and what became of every other row. */
export function describePopulation(tally: Tally, { cohort, labeller, windowMs }: Population): string {
  const { origin, byLabeller, unreadable, unjudged, leftOut } = tally;
  const fields = cohort.map(([field, value]) => (field === 'cohort' ? value : `${field}=${value}`));
  const cohorts = [...(tally.cohort ? [tally.cohort] : []), ...fields];
  const scope = [
    `${origin.name}${origin.commit ? ` at ${shortSha(origin.commit)}` : ''}`,
    cohorts.length > 0 ? `cohort ${cohorts.join(' ')}` : 'every cohort',
    ...(labeller === 'any' ? [] : [`${labeller} labels only`]),
    `last ${formatDuration(windowMs)}`,
  ];
  const labels = Object.entries(byLabeller)
    .filter(([, { total }]) => total > 0)
    .map(([who, { passed, total }]) => `${passed} of ${total} by ${who} labels`);
  const omitted = Object.entries(LEFT_OUT).flatMap(([reason, words]) => {
    const count = leftOut[reason as keyof typeof LEFT_OUT];
    return count > 0 ? `${count} ${words}` : [];
  });
  return [
    `From ${scope.join(', ')}${labels.length > 0 ? `: ${labels.join(', ')}` : ''}.`,
    unreadable.count > 0 &&
      `Counted as failed: ${countOf(unreadable.count, 'unreadable row')} (${unreadable.examples.join('; ')}).`,
    unjudged > 0 && `Not judged: ${unjudged}.`,
    omitted.length > 0 && `Left out: ${listOf(omitted, 6)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function share(value: number): string {
  return `${Number((value * 100).toPrecision(12))}%`;
}
