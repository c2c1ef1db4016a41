import * as z from 'zod';
import type { Check } from '../evidence/evidence.ts';
import { countOf } from '../text/phrases.ts';
import { linesOf, markerJson } from './markers.ts';
import { clean, declined, hasFindings, type PostReading, type Reviewer, running, unrecognised } from './reviewer.ts';

const CHECK = 'Claude Code Review';
const SEVERITY = /^<!-- bughunter-severity: (.*) -->$/;
const STILL_OPEN = /^Code review not repeated/;
/** It keeps its result over a push that changes no line, and has another title if that result had findings. */
const CARRIED = /^Code review skipped\b.*no new changes$/;
const REFUSAL = /^Code review (?:declined|failed|timed out|skipped|not run)/;

const Severity = z.lazy(() => z.object({ normal: z.int().nonnegative() }));

export const claude: Reviewer = {
  name: 'claude',
  title: CHECK,
  bot: { login: 'claude[bot]', id: 209825114 },
  verdictsIn: ['check'],
  outputOf: 'claude',
  // Claude's coding agents post under the same account.
  readsComments: false,
  ignoresText: true,
  thresholds: [],
  configPaths: ['**/{CLAUDE,REVIEW}.md'],
  askAgain: 'Comment: @claude review',
  sample: ({ findings }) => ({
    check: { name: CHECK, state: 'neutral', output: `<!-- bughunter-severity: {"normal":${findings}} -->` },
  }),
  read: () => null,
  readCheck(check, { head, activity }) {
    if (check.name !== CHECK) return null;
    const reading = readRun(check, head);
    // A result that is only carried over says less than a run on this very head.
    const isOutranked =
      reading.verdict === 'clean' &&
      isCarried(check) &&
      activity.checks.some((run) => run.name === CHECK && readRun(run, head).verdict === 'objects');
    return isOutranked ? null : reading;
  },
};

function isCarried({ state, outputTitle = '' }: Check): boolean {
  return state !== 'failure' && CARRIED.test(outputTitle);
}

function readRun(check: Check, head: string): PostReading {
  const { state, detail, outputTitle = '', output } = check;
  if (state === 'running') return running(head);
  if (STILL_OPEN.test(outputTitle))
    return hasFindings('has important findings still open from an earlier review', head);
  // Findings quote the author's code, so only the last line is certainly the reviewer's own.
  const lastLine = linesOf(output?.trimEnd() ?? '').at(-1) ?? '';
  const important = markerJson(SEVERITY.exec(lastLine)?.[1], Severity)?.normal;
  if (important) return hasFindings(`has ${countOf(important, 'important finding')}`, head);
  if (isCarried(check)) return clean('kept its clean result, as no line has changed', head);
  if (REFUSAL.test(outputTitle)) return declined('declined or failed to review', head);
  if (output === undefined) return unrecognised('has a check whose output was not read', head);
  const hasEnded = state === 'neutral' || state === 'success';
  if (hasEnded && important === 0) return clean('had no important finding', head);
  return !hasEnded && output.trim() === ''
    ? declined(`did not review (${detail})`, head)
    : unrecognised('ended its check with no count of findings', head);
}
