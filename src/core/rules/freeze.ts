import type { Cron } from 'croner';
import * as z from 'zod';
import { Text } from '../policy/values.ts';
import { passed, pending, retryingAt } from '../result.ts';
import { instantOf } from '../time.ts';
import { defineRule } from './rule.ts';

const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const CLOCK = String.raw`([01]?\d|2[0-3]):([0-5]\d)`;

/** `Fri 16:00` as a cron pattern. */
const WeekTime = z.string().transform((text, context) => {
  const [, name = '', hour, minute] = new RegExp(`^([a-z]{3,9}),? ${CLOCK}$`).exec(text.trim().toLowerCase()) ?? [];
  const day = name ? DAYS.findIndex((each) => each.startsWith(name)) : -1;
  if (day < 0) context.addIssue('Not a day and a time\nWrite it like "Fri 16:00", on the 24-hour clock.');
  return `${Number(minute)} ${Number(hour)} * * ${day}`;
});

/** A day, or a day and a time, on the zone's wall clock. A bare day as an end includes that day. */
function wallTime(isEnd: boolean): z.ZodType<string> {
  return z.string().transform((text, context) => {
    const [, day = '', hour, minute] =
      new RegExp(String.raw`^(\d{4}-\d\d-\d\d)(?:[ T]${CLOCK})?$`).exec(text.trim()) ?? [];
    if (!z.iso.date().safeParse(day).success) {
      context.addIssue('Not a date\nWrite it as year-month-day, such as 2027-12-20 or "2027-12-20 18:00".');
      return z.NEVER;
    }
    const minutes = hour === undefined ? (isEnd ? 24 * 60 : 0) : Number(hour) * 60 + Number(minute);
    return instantOf(Date.parse(day) + minutes * 60_000).slice(0, 19);
  });
}

const Zone = Text.refine((timeZone) => {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}, 'Not a time zone\nUse a name such as Europe/Berlin or UTC.');

const Weekly = z
  .strictObject({ from: WeekTime, to: WeekTime })
  .refine(({ from, to }) => from !== to, 'Starts when it ends\nGive two different times.');
const Dates = z
  .strictObject({ from: wallTime(false), to: wallTime(true) })
  .refine(({ from, to }) => from < to, 'Ends before it starts\nSwap "from" and "to".');

/** When a window next starts and next ends, in epoch milliseconds. It is in force if the end comes first. */
type Window = (now: Date) => { readonly start: number; readonly end: number };

const Options = z
  .strictObject({
    zone: Zone.describe('The time zone of every window, such as `Europe/Berlin`.'),
    weekly: z.array(Weekly).max(50).default([]).describe('Windows such as `{ from: "Fri 16:00", to: "Mon 08:00" }`.'),
    dates: z
      .array(Dates)
      .max(200)
      .default([])
      .describe(
        'Ranges such as `{ from: 2027-12-20, to: 2028-01-02 }`. Both days are included; a time may follow each.',
      ),
  })
  .refine(({ weekly, dates }) => weekly.length + dates.length > 0, 'Has no window\nAdd "weekly" or "dates".')
  .transform(async ({ zone, weekly, dates }): Promise<Window[]> => {
    const { Cron } = await import('croner');
    const next = (schedule: Cron, now: Date): number => schedule.nextRun(now)?.getTime() ?? Infinity;
    return [...weekly, ...dates].map(({ from, to }) => {
      const [start, end] = [new Cron(from, { timezone: zone }), new Cron(to, { timezone: zone })];
      return (now) => ({ start: next(start, now), end: next(end, now) });
    });
  });

export const freeze = defineRule({
  kind: 'freeze',
  summary: 'No freeze is in force at the time of the decision. `retryAt` says when one ends, or when the next begins.',
  options: Options,
  codes: { frozen: 'A freeze is in force.' },
  needs: [],
  onCombinedCommit: () => null,
  assess(windows, _facts, { now }) {
    const edges = windows.map((window) => window(new Date(now)));
    const ends = edges.filter(({ start, end }) => end < start).map(({ end }) => end);
    if (ends.length > 0) {
      const until = instantOf(Math.max(...ends));
      return retryingAt(pending('frozen', `Merges are frozen until ${until}.`, 'Wait for the freeze to end.'), until);
    }
    const start = Math.min(...edges.map((edge) => edge.start));
    return start === Infinity
      ? passed('No freeze is in force.')
      : retryingAt(passed(`No freeze is in force until ${instantOf(start)}.`), instantOf(start));
  },
  decoys: (windows, _facts, { now }) =>
    windows
      .map((window) => window(new Date(now)).start)
      .filter((start) => start < Infinity)
      .map(instantOf)
      .map((start) => ({ name: 'freeze-begun', story: `The time is ${start}, when a freeze begins.`, now: start })),
});
