import { scaleBand, scaleLinear } from 'd3-scale';
import { stack } from 'd3-shape';
import { html } from 'hono/html';
import type { CountedFinding, FindingCounts } from '../../../core/audit/counts.ts';
import { FINDINGS, type Finding, type MergeFinding } from '../../../core/audit/finding.ts';
import type { Instant } from '../../../core/time.ts';
import { type Html, percentOf } from './markup.ts';

const [HOUR, DAY] = [3_600_000, 86_400_000];
const LONGEST_STEP = ['52 weeks', 364 * DAY] as const;
const STEPS = [
  ['an hour', HOUR],
  ['a day', DAY],
  ['a week', 7 * DAY],
  ['4 weeks', 28 * DAY],
  ['13 weeks', 91 * DAY],
] as const;
const A_MONDAY = 4 * DAY;
const [MOST_BARS, MOST_LABELS] = [92, 5];
const [TOP, BASELINE, HEIGHT] = [10, 200, 224];
/** The most important findings are next to the axis, where they are easiest to compare. */
const STACKED: readonly Finding[] = ['premature', 'unknown', 'clean'];

type Dated = Pick<MergeFinding, 'finding' | 'mergedAt'> & CountedFinding;
type Bar = FindingCounts & { readonly start: number };

/** Merges by finding, in bars from an hour to a year wide. */
export function timelineChart(merges: readonly Dated[], period: { since: Instant; until: Instant }): Html {
  const times = merges.map(({ mergedAt }) => Date.parse(mergedAt));
  const last = times.reduce((a, b) => Math.max(a, b), Date.parse(period.until));
  // A period that starts long before its first merge would squeeze them all into one bar.
  const first = Math.max(
    Date.parse(period.since),
    times.reduce((a, b) => Math.min(a, b), last - 30 * DAY),
  );
  const [unit, step] = STEPS.find(([, ms]) => (last - first) / ms < MOST_BARS) ?? LONGEST_STEP;
  const indexOf = (time: number): number =>
    Math.floor((time - A_MONDAY) / step) - Math.floor((first - A_MONDAY) / step);
  const origin = Math.floor((first - A_MONDAY) / step) * step + A_MONDAY;
  const bars = Array.from(
    { length: indexOf(last) + 1 },
    (_bar, index): Bar => ({ start: origin + index * step, clean: 0, premature: 0, unknown: 0 }),
  );
  for (const { finding, mergedAt, count = 1 } of merges) {
    const bar = bars[indexOf(Date.parse(mergedAt))];
    if (bar) bar[finding] += count;
  }

  const x = scaleBand(
    bars.map(({ start }) => start),
    [0, 100],
  )
    .paddingInner(0.2)
    .paddingOuter(0.1);
  const tallest = Math.max(1, ...bars.map((bar) => bar.clean + bar.premature + bar.unknown));
  const y = scaleLinear([0, tallest], [BASELINE, TOP]).nice(4);
  const iso = (start: number): string => new Date(start).toISOString();
  const nameOf = (start: number): string =>
    iso(start)
      .slice(0, step < DAY ? 16 : 10)
      .replace('T', ' ');

  const grid = y
    .ticks(4)
    .filter(Number.isInteger)
    .map(
      (tick) =>
        html`<line class="grid" x2="100%" y1="${y(tick)}" y2="${y(tick)}"/><text x="-8" y="${y(tick) + 4}" text-anchor="end">${tick}</text>`,
    );
  const layers = stack<Bar, Finding>()
    .keys(STACKED)(bars)
    .flatMap((layer) =>
      layer
        .filter(([low, high]) => high > low)
        .map(
          ({ 0: low, 1: high, data }) =>
            html`<rect class="${layer.key}" x="${percentOf(x(data.start) ?? 0)}" width="${percentOf(x.bandwidth())}" y="${y(high).toFixed(1)}" height="${(y(low) - y(high)).toFixed(1)}"><title>${nameOf(data.start)}: ${FINDINGS.map((finding) => `${data[finding]} ${finding}`).join(', ')}</title></rect>`,
        ),
    );
  const every = Math.ceil(bars.length / MOST_LABELS);
  const labels = new Intl.DateTimeFormat('en-GB', {
    timeZone: 'UTC',
    month: 'short',
    ...(step <= 7 * DAY ? { day: 'numeric' } : { year: 'numeric' }),
    ...(step < DAY && { hour: '2-digit', minute: '2-digit' }),
  });
  const axis = bars
    .filter((_bar, index) => index % every === Math.floor(every / 2))
    .map(
      ({ start }) =>
        html`<text x="${percentOf((x(start) ?? 0) + x.bandwidth() / 2)}" y="${HEIGHT - 4}" text-anchor="middle">${labels.format(start)}</text>`,
    );
  return html`<p class="legend"><span class="quiet">Each bar is ${unit}.</span>${FINDINGS.map((finding) => html`<span class="key ${finding}">${finding}</span>`)}</p>
<div class="timeline"><svg width="100%" height="${HEIGHT}" role="img" aria-label="Merges over time, by finding">${grid}${layers}${axis}</svg></div>`;
}
