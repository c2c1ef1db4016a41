import type { Score } from '../core/rule/outcome.ts';
import { plainText } from '../../../core/text/escape.ts';
import { listOf, shortSha } from '../../../core/text/phrases.ts';
import {
  type CandidateResult,
  type EvaluatorChannel,
  type DefaultBranchResult,
  type EvaluatorReport,
  isAsExpected,
  type Observation,
} from './result.ts';
import { alignColumns, type Style } from '../../../system/style.ts';

const HEADINGS = ['', 'candidate', 'expect', 'static', 'added', 'removed', 'behaviour', 'observations'];

export function evaluatorText(report: EvaluatorReport, style: Style): string {
  const { calibrated, candidates, unpatched, reasons, defaultBranch, impliedScope } = report;
  const verdict = calibrated ? style('green', 'Calibrated') : style('red', 'Not calibrated');
  const [headings = '', source = '', ...rows] = alignColumns([
    HEADINGS,
    ['', '(unpatched)', 'reject', '-', '-', '-', unpatched.behaviour ?? '-', metOf(unpatched.observations)],
    ...candidates.map(rowOf),
  ]).map((cells) => plainText(cells.join('  ')));
  const probeFiles = Object.keys(report.probe);
  const notes = [
    ...(defaultBranch ? [describeBranch(defaultBranch)] : []),
    ...(impliedScope.length > 0
      ? [`In scope because a fix changes it: ${listOf(impliedScope)}. In a policy, name it in "paths".`]
      : []),
    ...(probeFiles.length > 0 ? [`Out of the candidates' reach: ${listOf(probeFiles)}.`] : []),
    ...(report.network === 'open' ? ['This system offers no way to deny the probe the network.'] : []),
    report.notice,
  ];
  return [
    `${style('bold', verdict)} on ${shortSha(report.revision)}`,
    '',
    style('dim', headings),
    source,
    ...candidates.flatMap((candidate, index) => [
      isAsExpected(candidate) ? rows[index] : style('red', rows[index] ?? ''),
      ...detailsOf(candidate).map((line) => style('dim', `     ${plainText(line)}`)),
    ]),
    '',
    ...reasons.flatMap(({ message, next }) => [plainText(message), style('cyan', `  ${plainText(next)}`), '']),
    ...notes.map(plainText),
  ].join('\n');
}

function rowOf(candidate: CandidateResult): string[] {
  const { id, expect, transition, observations, unanswered } = candidate;
  const answer = (channel: EvaluatorChannel): string => (unanswered.includes(channel) ? '-' : candidate[channel]);
  const score = (each: Score | undefined): string => (each ? `${each.met}/${each.of}` : '-');
  return [
    isAsExpected(candidate) ? '✓' : '✗',
    id,
    expect,
    answer('static'),
    score(transition?.added),
    score(transition?.removed),
    answer('behaviour'),
    metOf(observations),
  ];
}

function metOf(observations: readonly Observation[]): string {
  return observations.length > 0 ? `${observations.filter(({ met }) => met).length}/${observations.length}` : '-';
}

function detailsOf(candidate: CandidateResult): string[] {
  const { transition, observations, restored } = candidate;
  const putBack =
    restored.length > 0 ? [`The candidate changes the probe's ${listOf(restored)}: the original was run.`] : [];
  if (isAsExpected(candidate)) return putBack;
  const missed = observations
    .filter(({ met }) => !met)
    .map(({ name, expected, observed }) => `${name}: expected ${expected ?? 'exit 0'}, observed ${observed}`);
  return [...putBack, ...(transition ? [transition.message] : []), ...missed];
}

function describeBranch({
  name,
  commit,
  containsFix,
  problem,
  static: byText,
  behaviour,
}: DefaultBranchResult): string {
  const branch = `default branch (${name} at ${shortSha(commit)})`;
  if (containsFix !== null) return `The ${branch} ${containsFix ? 'already contains' : 'does not contain'} the fix.`;
  const why = problem?.message ?? `The transition ${byText}s it, and the probe ${behaviour}s it.`;
  return `Whether the ${branch} contains the fix is unclear. ${why}`;
}
