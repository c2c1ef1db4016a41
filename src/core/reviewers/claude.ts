import * as z from 'zod';
import { countOf } from '../text/phrases.ts';
import { linesOf, markerJson } from './markers.ts';
import { clean, declined, hasFindings, type Reviewer, running, unrecognised } from './reviewer.ts';

const CHECK = 'Claude Code Review';
const SEVERITY = /^<!-- bughunter-severity: (.*) -->$/;

const Severity = z.lazy(() => z.object({ normal: z.int().nonnegative() }));

export const claude: Reviewer = {
  name: 'claude',
  title: CHECK,
  bot: { login: 'claude[bot]', id: 209825114 },
  outputOf: 'claude',
  // Claude's coding agents post under the same account.
  readsComments: false,
  ignoresText: true,
  thresholds: [],
  configPaths: ['**/{CLAUDE,REVIEW}.md'],
  askAgain: 'Comment: @claude review',
  read: () => null,
  readCheck({ name, state, detail, output }, { head }) {
    if (name !== CHECK) return null;
    if (state === 'running') return running(head);
    if (output === undefined) return unrecognised('has a check whose output was not read', head);
    // Findings quote the author's code, so only the last line is the reviewer's for certain.
    const lastLine = linesOf(output.trimEnd()).at(-1) ?? '';
    const important = markerJson(SEVERITY.exec(lastLine)?.[1], Severity)?.normal;
    if (important) return hasFindings(`has ${countOf(important, 'important finding')}`, head);
    const hasEnded = state === 'neutral' || state === 'success';
    if (hasEnded && important === 0) return clean('had no important finding', head);
    return !hasEnded && output.trim() === ''
      ? declined(`did not review (${detail})`, head)
      : unrecognised('ended its check with no count of findings', head);
  },
};
