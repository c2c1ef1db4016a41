import { plainText } from '../../core/text/escape.ts';
import { countOf } from '../../core/text/phrases.ts';
import type { Diagnosis } from './doctor.ts';
import { rowsText } from '../check/report-text.ts';
import { describePolicy, type ResultRow } from '../check/rows.ts';
import type { Style } from '../../system/style.ts';

export function diagnosisText(
  { repo, branch, policy, sound, results }: Diagnosis,
  style: Style,
  width?: number,
): string {
  const rows = results.flatMap(({ id, ...result }) => {
    const problems = result.children?.filter(({ next }) => next !== null) ?? [];
    return (problems.length > 0 ? problems : [result]).map(
      ({ status, code, message, next }): ResultRow => ({
        depth: 0,
        id,
        status,
        message,
        advice: next === null ? null : { code, next },
      }),
    );
  });
  const count = (wanted: string): number => rows.filter(({ status }) => status === wanted).length;
  const headline = sound
    ? style('green', 'Nothing found')
    : style('red', `${countOf(count('failed'), 'problem')}, ${count('unknown')} unknown`);
  return [
    `${style('bold', headline)}  ${plainText(repo)}`,
    style('dim', plainText(`${branch}, under ${describePolicy(policy)}`)),
    '',
    ...rowsText(rows, style, width),
  ].join('\n');
}
