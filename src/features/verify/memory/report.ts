import { sha256 } from '../../../core/digest.ts';
import { plainText } from '../../../core/text/escape.ts';
import { countOf } from '../../../core/text/phrases.ts';
import { CODES } from '../core/verification/codes.ts';
import { byDimension, DIMENSION_TITLES, DIMENSIONS } from '../core/verification/dimensions.ts';
import type { VerifierOutput } from '../core/verification/outputs.ts';
import type { Checked } from './check.ts';
import { append } from './cycles.ts';
import type { NoteFinding } from './finding.ts';

/** Keeps the output within the runner's default limit, however broken the notes are. */
const MAX_ITEMISED = 10_000;
const DIGEST_DIGITS = 32;

/** For the owner: it names notes and quotes them. */
export function reportText({ notes, assessments, coverage }: Checked): string {
  const findings = DIMENSIONS.flatMap((dimension) => assessments[dimension].findings);
  const lines = findings.map(({ path, line, code, message }) => `${path}:${line}: ${code}: ${message}`);
  if (lines.length > 0) lines.push('');
  for (const dimension of DIMENSIONS) {
    const { status, reason } = assessments[dimension];
    lines.push(`${DIMENSION_TITLES[dimension].padEnd(22)}${status.padEnd(9)}${reason ? CODES[reason] : ''}`.trimEnd());
  }
  lines.push('', `${countOf(notes, 'note')}, ${countOf(findings.length, 'finding')}.`);
  if (coverage) lines.push(`Receipts prove nothing of what came before the baseline, receipt ${coverage.baseline}.`);
  return lines.map(plainText).join('\n');
}

/** For the runner: it holds digests, and no word of the notes. */
export function reportJson({ state, assessments, invariants, coverage }: Checked): VerifierOutput {
  return {
    version: 1,
    dimensions: byDimension((dimension) => assessments[dimension].status),
    reasons: byDimension((dimension) => assessments[dimension].reason),
    invariants,
    findings: DIMENSIONS.flatMap((dimension) =>
      digestsOf(assessments[dimension].findings).map((finding) => ({ dimension, ...finding })),
    ),
    coverage,
    projection: state,
  };
}

/** A list that was cut short would make findings look resolved, so too many of one code become one aggregate. */
function digestsOf(findings: readonly NoteFinding[]): { code: string; key: string; detail: string }[] {
  const digest = (text: string): string => sha256(text).slice(0, DIGEST_DIGITS);
  const byCode = new Map<string, { key: string; detail: string }[]>();
  for (const { code, key, detail = '' } of findings) append(byCode, code, { key: digest(key), detail: digest(detail) });
  return [...byCode].flatMap(([code, items]) =>
    items.length > MAX_ITEMISED
      ? { code, key: digest(''), detail: digest(JSON.stringify(items)) }
      : items.map((item) => ({ code, ...item })),
  );
}
