import type { Measurement, Occurrences } from '../evidence.ts';
import { failed, type Outcome, passed } from '../../../../core/result.ts';
import { countOf, listOf, truncated } from '../../../../core/text/phrases.ts';

export interface Score {
  readonly met: number;
  readonly of: number;
}

const hasRisen = ({ before, after }: Occurrences): boolean => after > before;
const isGone = ({ before, after }: Occurrences): boolean => before > 0 && after === 0;
const quoted = ({ text }: Occurrences): string => `"${truncated(text, 80)}"`;

export function scoresOf({ add, remove }: Measurement): { readonly added: Score; readonly removed: Score } {
  return {
    added: { met: add.filter(hasRisen).length, of: add.length },
    removed: { met: remove.filter(isGone).length, of: remove.length },
  };
}

/** The one judgement of a transition, for the gate and for calibration. */
export function assessMeasurement(measurement: Measurement): Outcome {
  const { added, removed } = scoresOf(measurement);
  const summary = `Added ${added.met} of ${added.of} and removed ${removed.met} of ${removed.of}, in ${countOf(measurement.files, 'file')}.`;
  const faults = faultsOf(measurement);
  const [first] = faults;
  return first ? { ...first, message: [summary, ...faults.map(({ message }) => message)].join(' ') } : passed(summary);
}

function faultsOf({ add, remove, outside }: Measurement): Outcome[] {
  const fault = (code: string, what: string, items: readonly string[], next: string): Outcome[] =>
    items.length > 0 ? [failed(code, `${what}: ${listOf(items)}.`, next)] : [];
  return [
    ...fault('transition-out-of-scope', 'Outside the work unit', outside, 'Leave those files as they were.'),
    ...fault(
      'transition-nothing-to-remove',
      "Never in the base's live code",
      remove.filter(({ before }) => before === 0).map(quoted),
      'Change the file that holds it. If the base is fixed already, or the text is mistyped, correct the transition.',
    ),
    ...fault(
      'transition-not-removed',
      'Still in live code',
      remove.filter(({ after }) => after > 0).map((each) => `${quoted(each)} (${each.in.join(', ')})`),
      'Remove every occurrence.',
    ),
    ...fault(
      'transition-not-added',
      'Not added to live code',
      add
        .filter((each) => !hasRisen(each))
        .map((each) => `${quoted(each)} (${each.before} before, ${each.after} after)`),
      'Add it as code. Comments and strings do not count.',
    ),
  ];
}
