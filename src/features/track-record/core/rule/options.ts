import * as z from 'zod';
import { Login, RepoPath, Text } from '../../../../core/policy/values.ts';
import { DEFAULT_CONFIDENCE, loadBetaQuantile } from '../../../../core/statistics/rates.ts';
import { Duration } from '../../../../core/time.ts';

const DEFAULT_WINDOW_MS = 90 * 86_400_000;
const SHARE_HELP = 'Expected a share above 0 and up to 1\nWrite 99% as 0.99.';
const CONFIDENCE_HELP = 'Expected a confidence from 0.8 to 0.9999\nWrite 95% as 0.95.';

const Span = Duration.refine((ms) => ms > 0, 'Cannot be zero\nWrite, for example, 30d.');

const ScoresPath = RepoPath.regex(
  /\.(jsonl|ndjson|csv|tsv)$/i,
  'Not a JSON Lines or CSV file\nIts name must end in .jsonl, .ndjson, .csv or .tsv.',
);

const Mlflow = z.strictObject({
  experiment: z.union([Text, z.int().nonnegative().transform(String)]).describe("The experiment's id or name."),
  assessment: Text.describe('The name of the feedback that says whether a trace passed.'),
  'min-value': z.number().optional().describe('For numeric feedback: the lowest value that passes.'),
  sampled: z.boolean().default(false).describe('Only some traces are judged, so the others do not count as missing.'),
});

const AgentName = z
  .strictObject({
    account: Login.optional(),
    harness: Text.optional(),
    model: Text.optional(),
    config: Text.optional(),
  })
  .refine(({ account, harness }) => account ?? harness, 'Names no agent\nAdd "harness" or "account".');

const Cohort = z.union([z.record(Text, Text), Text.transform((cohort) => ({ cohort }))]);

export type AgentName = z.infer<typeof AgentName>;
export type Mlflow = z.infer<typeof Mlflow>;

/** Which outcomes count. */
export interface Population {
  readonly source:
    | { readonly scores: string }
    | { readonly mlflow: Mlflow }
    | { readonly ledger: 'author' | AgentName };
  /** Field names, in lower case and in order, each with the value that it must have. */
  readonly cohort: readonly (readonly [string, string])[];
  readonly labeller: 'human' | 'model' | 'any';
  readonly windowMs: number;
}

const Written = z.strictObject({
  scores: ScoresPath.optional().describe('A JSON Lines or CSV file on the default branch.'),
  mlflow: Mlflow.optional().describe('Traces on the server that MLFLOW_TRACKING_URI names.'),
  ledger: z
    .union([AgentName, z.literal('author')])
    .optional()
    .describe("The audited merges of the pull request's `author`, or of a named agent."),
  'min-rate': z.number(SHARE_HELP).gt(0, SHARE_HELP).max(1, SHARE_HELP).describe('The pass rate to show.'),
  'min-samples': z.int().min(1).default(30).describe('With fewer readable outcomes, the rule is unknown.'),
  window: Span.default(DEFAULT_WINDOW_MS).describe('How far back outcomes count. Default 90d.'),
  'max-age': Span.optional().describe('If the newest outcome is older, the rule is unknown.'),
  cohort: Cohort.optional().describe('The value of the `cohort` field, or a mapping of fields to their values.'),
  labeller: z.enum(['human', 'model', 'any']).default('any').describe('Whose labels count.'),
  measure: z.enum(['lower-bound', 'rate']).default('lower-bound').describe('What must reach `min-rate`.'),
  confidence: z
    .number(CONFIDENCE_HELP)
    .min(0.8, CONFIDENCE_HELP)
    .max(0.9999, CONFIDENCE_HELP)
    .default(DEFAULT_CONFIDENCE),
});

export const TrackRecordOptions = Written.transform(async ({ scores, mlflow, ledger, ...written }, context) => {
  const refuse = (message: string, ...path: string[]): never => {
    context.addIssue({ code: 'custom', message, path });
    return z.NEVER;
  };
  const { cohort = {}, labeller, window, ...thresholds } = written;
  const [source, another] = [scores && { scores }, mlflow && { mlflow }, ledger && { ledger }].flatMap(
    (each) => each || [],
  );
  if (!source || another) return refuse('Needs exactly one source\nGive one of: scores, mlflow, ledger.');
  if (thresholds['min-rate'] === 1 && thresholds.measure === 'lower-bound')
    return refuse('No sample can show a rate of 100%\nLower it, or add "measure: rate".', 'min-rate');
  if (ledger && labeller !== 'any') return refuse('Does not apply to the ledger\nRemove it.', 'labeller');
  const fields = Object.entries(cohort).map(([field, value]) => [field.toLowerCase(), value] as const);
  if (ledger && fields.some(([field]) => field !== 'repo'))
    return refuse('The ledger has only the field "repo"\nName the agent under "ledger".', 'cohort');
  const population: Population = {
    source,
    cohort: fields.toSorted(([a], [b]) => (a < b ? -1 : 1)),
    labeller,
    windowMs: window,
  };
  return { ...thresholds, population, quantile: await loadBetaQuantile() };
});

export type TrackRecordOptions = z.infer<typeof TrackRecordOptions>;

/** A tally answers only for the population with the same key. Saved evidence holds these keys: keep their form. */
export function keyOf(population: Population): string {
  return JSON.stringify(population);
}
