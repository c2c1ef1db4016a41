import * as z from 'zod';
import { sha256 } from '../../../../core/digest.ts';
import { Sha256 } from '../../../../core/evidence/sha.ts';
import { DIMENSIONS, STATUSES } from './dimensions.ts';
import type { VerifyStep } from './policy.ts';
import { findingsOfSarif } from './sarif.ts';

const VerifierFinding = z.strictObject({
  dimension: z.enum(DIMENSIONS).default('deterministic'),
  code: z.string(),
  /** Tells the finding from others of its code, on base and head alike. */
  key: z.string().default(''),
  /** When this differs between base and head, the finding has changed. */
  detail: z.string().default(''),
});
export type VerifierFinding = z.infer<typeof VerifierFinding>;

export const Coverage = z.strictObject({ baseline: z.int().positive(), transitions: z.int().nonnegative() });

/** The JSON form that a verifier prints. None of its strings reaches a report unchecked. */
const VerifierOutput = z.strictObject({
  version: z.literal(1),
  dimensions: z.partialRecord(z.enum(DIMENSIONS), z.enum(STATUSES)),
  reasons: z.partialRecord(z.enum(DIMENSIONS), z.string()).default({}),
  invariants: z.record(z.string(), z.enum(STATUSES)).default({}),
  findings: z.array(VerifierFinding).default([]),
  coverage: Coverage.optional(),
  projection: Sha256.optional(),
});
export type VerifierOutput = z.infer<typeof VerifierOutput>;

interface Printed {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

export type Unreadable = 'garbage' | 'crashed';

/** Any of the three outputs, as the JSON form. */
export function readOutput(step: VerifyStep, printed: Printed): VerifierOutput | Unreadable {
  const output = READERS[step.output](step, printed);
  if (!output) return 'garbage';
  // An error code that the output does not explain means that the output is not the whole story.
  return printed.exitCode !== 0 && !hasFailure(output) ? 'crashed' : output;
}

export function hasFailure({ dimensions, invariants, findings }: VerifierOutput): boolean {
  return findings.length > 0 || [...Object.values(dimensions), ...Object.values(invariants)].includes('fail');
}

const READERS: Readonly<
  Record<VerifyStep['output'], (step: VerifyStep, printed: Printed) => VerifierOutput | undefined>
> = {
  'exit-code': (step, { exitCode, stdout, stderr }) => {
    // Nothing says what the output lists, so all of it is one finding.
    const aggregate = { code: 'step-failed', key: '', detail: sha256(JSON.stringify([exitCode, stdout, stderr])) };
    return outputOf(step, exitCode === 0 ? [] : [aggregate]);
  },
  sarif: (step, { stdout }) => {
    const findings = findingsOfSarif(parseJson(stdout));
    return findings && outputOf(step, findings);
  },
  json: (_step, { stdout }) => VerifierOutput.safeParse(parseJson(stdout)).data,
};

function outputOf({ dimension }: VerifyStep, findings: readonly Omit<VerifierFinding, 'dimension'>[]): VerifierOutput {
  return {
    version: 1,
    dimensions: { [dimension]: findings.length > 0 ? 'fail' : 'pass' },
    reasons: {},
    invariants: {},
    findings: findings.map((finding) => ({ ...finding, dimension })),
  };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
