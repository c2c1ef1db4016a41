// A policy's calibration as a list of verdicts, for a terminal and for JUnit alike.
import { html } from 'hono/html';
import type { AllowedDecoy } from '../../core/calibration/calibrate.ts';
import type { CaseResult } from '../../core/calibration/cases.ts';
import { plainText } from '../../core/text/escape.ts';
import { countOf, listOf } from '../../core/text/phrases.ts';
import type { PolicyReport } from './index.ts';
import { describePolicy } from '../check/rows.ts';
import type { Style } from '../../system/style.ts';

export const GRANTS_NOTHING =
  'Calibration only reads. It grants nothing, and proves nothing beyond these cases and decoys.';

interface Entry {
  readonly status: 'passed' | 'failed' | 'leaked' | 'explained' | 'unexercised' | 'idle' | 'loosened';
  readonly title: string;
  readonly details: readonly string[];
}

const STATUS_WIDTH = 'unexercised  '.length;

function isFinding({ status }: Entry): boolean {
  return status !== 'passed' && status !== 'explained';
}

function entriesOf({ cases, leaked, explained, unexercised, neverDecisive, loosened }: PolicyReport): Entry[] {
  return [
    ...cases.map(caseEntry),
    ...decoyEntries('explained', explained, ({ rule, why }) => `${rule} ${why}`),
    ...decoyEntries('leaked', leaked, ({ rule, story }) => `${rule} ${story}`),
    ...unexercised.map(
      (rule): Entry => ({
        status: 'unexercised',
        title: `${rule}: The rule passes in no allowed case, so no decoy tested it.`,
        details: ['Next: Add an allowed case that depends on it.'],
      }),
    ),
    ...neverDecisive.map(
      (rule): Entry => ({
        status: 'idle',
        title: `${rule}: Every case and decoy has the same verdict without it.`,
        details: ['Next: Add a case that it alone stops, or remove it.'],
      }),
    ),
    ...(loosened ?? []).map(
      ({ case: name, story, why }): Entry => ({
        status: 'loosened',
        title: story ? `${name}, with a decoy: ${story}` : name,
        details: [`Allowed now. The old policy said: ${why}`],
      }),
    ),
  ];
}

function caseEntry({ name, passed, expected, verdict, reasons, why }: CaseResult): Entry {
  if (passed) return { status: 'passed', title: name, details: [] };
  const told = (word: string, codes: readonly string[]): string =>
    codes.length > 0 ? `${word} [${codes.join(', ')}]` : word;
  const mismatch = `Expected ${told(expected.verdict, expected.reasons)}, but got ${told(verdict, reasons)}.`;
  return { status: 'failed', title: name, details: [mismatch, why] };
}

/** A weakness shows in every case that depends on it, but is reported once. */
function decoyEntries(
  status: 'leaked' | 'explained',
  decoys: readonly AllowedDecoy[],
  keyOf: (decoy: AllowedDecoy) => string,
): Entry[] {
  const groups = new Map<string, { first: AllowedDecoy; cases: Set<string>; stories: Set<string> }>();
  for (const decoy of decoys) {
    const group = groups.get(keyOf(decoy)) ?? { first: decoy, cases: new Set(), stories: new Set() };
    groups.set(keyOf(decoy), group);
    group.cases.add(decoy.case);
    group.stories.add(decoy.story);
  }
  return [...groups.values()].map(({ first: { rule, why, next }, cases, stories }) => ({
    status,
    title: `${rule}: ${[...stories].join(' ')}`,
    details: [
      `${status === 'leaked' ? 'Still allowed' : 'Rightly allowed another way'}: ${why}`,
      `From ${listOf(
        [...cases].map((name) => `"${name}"`),
        3,
      )}.`,
      ...(next ? [`Next: ${next}`] : []),
    ],
  }));
}

function headline({ cases, decoys, leaked, explained, loosened }: PolicyReport): string {
  const passed = cases.filter((each) => each.passed).length;
  const stopped = decoys - leaked.length - explained.length;
  return [
    `${passed} of ${countOf(cases.length, 'case')} passed.`,
    decoys === 0
      ? 'None is allowed, so no decoy could be made.'
      : `Of ${countOf(decoys, 'decoy')}: ${stopped} stopped, ${explained.length} explained, ${leaked.length} leaked.`,
    ...(loosened ? [`Allowed now but not before: ${loosened.length}.`] : []),
  ].join(' ');
}

export function calibrationText(report: PolicyReport, style: Style): string {
  const lines = entriesOf(report).flatMap((entry) => [
    style(isFinding(entry) ? 'red' : 'green', entry.status.padEnd(STATUS_WIDTH)) + plainText(entry.title),
    ...entry.details.map((detail) => ' '.repeat(STATUS_WIDTH) + plainText(detail)),
  ]);
  const verdict = report.calibrated ? style('green', 'CALIBRATED') : style('red', 'NOT CALIBRATED');
  return [
    ...lines,
    '',
    `${style('bold', verdict)}  ${plainText(describePolicy(report.policy))}`,
    headline(report),
    style('dim', GRANTS_NOTHING),
  ].join('\n');
}

export async function calibrationJunit(report: PolicyReport): Promise<string> {
  const summary: Entry = { status: report.decoys > 0 ? 'passed' : 'failed', title: headline(report), details: [] };
  const entries = [...entriesOf(report), summary];
  const text = (raw: string): string => plainText(raw).replace(/[\ufffe\uffff]/g, '');
  const testCases = entries.map((entry) => {
    const details = entry.details.map(text).join('\n');
    const body = isFinding(entry)
      ? html`<failure type="${entry.status}" message="${text(entry.details[0] ?? entry.title)}">${details}</failure>`
      : html`<system-out>${details}</system-out>`;
    return html`  <testcase classname="headlock.calibrate" name="${text(entry.title)}">${body}</testcase>\n`;
  });
  return String(
    await html`<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="${text(report.policy.path)}" tests="${entries.length}" failures="${entries.filter(isFinding).length}">
${testCases}  <system-out>${GRANTS_NOTHING}</system-out>
</testsuite>`,
  );
}
