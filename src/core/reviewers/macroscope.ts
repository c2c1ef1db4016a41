import type { Check } from '../evidence/evidence.ts';
import { countOf } from '../text/phrases.ts';
import { isAfter } from '../time.ts';
import {
  asksForPerson,
  clean,
  declined,
  hasFindings,
  type PostReading,
  type Reviewer,
  running,
  type ReviewContext,
  separateFromVerdict,
  unrecognised,
} from './reviewer.ts';

const CORRECTNESS = 'Macroscope - Correctness Check';
const APPROVABILITY = 'Macroscope - Approvability Check';
const FOUND = /^([1-9]\d{0,5}) issues? identified/;
const NOTHING_FOUND = /^No issues identified(?! \(0 )/;
const REFUSAL = /^(?:Review skipped|Macroscope encountered an error|No code objects were|No issues identified \(0 )/;

export const macroscope: Reviewer = {
  name: 'macroscope',
  title: 'Macroscope',
  bot: { login: 'macroscopeapp[bot]', id: 170038800 },
  verdictsIn: ['check'],
  outputOf: 'macroscopeapp',
  readsComments: false,
  ignoresText: true,
  incremental: true,
  thresholds: [],
  configPaths: ['**/.macroscope/**', '**/{.macroscope-ignore,macroscope.md}'],
  askAgain: 'Comment: @macroscope-app review this PR',
  sample: ({ findings }) => ({
    check: { name: CORRECTNESS, state: 'success', outputTitle: `${findings || 'No'} issues identified.` },
  }),
  read: () => null,
  readCheck(check, situation) {
    if (check.name === CORRECTNESS) return readCorrectness(check, situation.head);
    return check.name === APPROVABILITY ? readApprovability(check, situation) : null;
  },
};

function readCorrectness({ state, outputTitle = '' }: Check, head: string): PostReading {
  if (state === 'running') return running(head);
  const count = FOUND.exec(outputTitle)?.[1];
  if (count) return hasFindings(`identified ${countOf(Number(count), 'issue')}`, head);
  if (state === 'skipped' || REFUSAL.test(outputTitle)) return declined('skipped the review, or failed', head);
  return state === 'success' && NOTHING_FOUND.test(outputTitle)
    ? clean('identified no issue', head)
    : unrecognised('ended its check with no count of issues', head);
}

/** If enabled, its latest run can object, but never counts as a pass. */
function readApprovability({ state, startedAt }: Check, { head, activity }: ReviewContext): PostReading | null {
  const isReplaced = activity.checks.some(
    (other) =>
      other.name === APPROVABILITY &&
      other.state !== 'skipped' &&
      startedAt !== null &&
      other.startedAt !== null &&
      isAfter(other.startedAt, startedAt),
  );
  if (isReplaced || state === 'success' || state === 'skipped') return null;
  return separateFromVerdict(state === 'running' ? running(head) : asksForPerson(head));
}
