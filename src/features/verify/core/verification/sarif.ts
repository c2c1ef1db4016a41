import * as z from 'zod';

const Prints = z.record(z.string(), z.string()).optional();

const Result = z.object({
  ruleId: z.string().optional(),
  kind: z.string().default('fail'),
  level: z.string().optional(),
  message: z.unknown().optional(),
  fingerprints: Prints,
  partialFingerprints: Prints,
  locations: z
    .array(
      z.object({
        physicalLocation: z
          .object({ artifactLocation: z.object({ uri: z.string().optional() }).optional() })
          .optional(),
      }),
    )
    .default([]),
});
type Result = z.infer<typeof Result>;

const Sarif = z.object({
  version: z.literal('2.1.0'),
  runs: z
    .array(
      z.object({
        // A run with no `results` did not finish; one that found nothing has an empty list.
        results: z.array(Result),
        invocations: z.array(z.object({ executionSuccessful: z.literal(true) })).optional(),
      }),
    )
    .min(1),
});

/** Undefined unless the log is from a finished run. Suppressions are ignored, since the contents can write them. */
export function findingsOfSarif(log: unknown): { code: string; key: string; detail: string }[] | undefined {
  return Sarif.safeParse(log)
    .data?.runs.flatMap(({ results }) => results)
    .filter(isFinding)
    .map((result) => ({ code: result.ruleId ?? '', key: keyOf(result), detail: JSON.stringify([result.message]) }));
}

function isFinding({ kind, level }: Result): boolean {
  if (kind === 'fail') return level !== 'note' && level !== 'none';
  return !['pass', 'informational', 'notApplicable'].includes(kind);
}

/** Line numbers are left out, so that a finding that only moved is the same finding. */
function keyOf({ fingerprints, partialFingerprints, locations, message }: Result): string {
  const files = locations.map(({ physicalLocation }) => physicalLocation?.artifactLocation?.uri);
  return JSON.stringify([files, fingerprints ?? partialFingerprints ?? message]);
}
