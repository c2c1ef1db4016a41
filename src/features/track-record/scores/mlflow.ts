// MLflow 3's traces as rows. Its answers are protobuf as JSON, which leaves out whatever is empty.
import * as z from 'zod';
import type { Mlflow } from '../core/rule/options.ts';
import { type Labeller, type ScoreRow, textOf, timeOf, verdictOf, whyUnfit } from './row.ts';

const Fields = z.record(z.string(), z.string()).default({});

const Assessment = z.object({
  assessment_name: z.string(),
  source: z.object({ source_type: z.string().optional(), source_id: z.string().optional() }).default({}),
  /** False once another assessment overrides it. */
  valid: z.boolean().default(true),
  /** Absent from an expectation, which is a right answer and not a verdict. */
  feedback: z.object({ value: z.unknown().optional(), error: z.object({}).optional() }).optional(),
  metadata: Fields,
});

const Trace = z.object({
  trace_id: z.string(),
  request_time: z.string(),
  tags: Fields,
  trace_metadata: Fields,
  assessments: z.array(Assessment).default([]),
});

export const TracePage = z.object({ traces: z.array(Trace).default([]), next_page_token: z.string().optional() });

type Trace = z.infer<typeof Trace>;
type Assessment = z.infer<typeof Assessment>;

const LABELLERS = new Map<string | undefined, Labeller>([
  ['HUMAN', 'human'],
  ['LLM_JUDGE', 'model'],
  ['AI_JUDGE', 'model'],
]);

/** A row for each current verdict on the trace, or one with no label. */
export function rowsOfTrace(trace: Trace, settings: Mlflow): ScoreRow[] {
  const common = { id: trace.trace_id, at: timeOf(trace.request_time) };
  const verdicts = trace.assessments.filter(
    ({ assessment_name, valid, feedback }) => assessment_name === settings.assessment && valid && feedback,
  );
  if (verdicts.length === 0) {
    const field = (name: string): string | null => fieldIn([trace.tags, trace.trace_metadata], name);
    return settings.sampled ? [] : [{ ...common, passed: null, labeller: null, fault: null, field }];
  }
  return verdicts.map(({ feedback, source, metadata }) => {
    const verdict = readFeedback(feedback, settings);
    const places = [metadata, trace.tags, trace.trace_metadata, { judge: source.source_id ?? '' }];
    return {
      ...common,
      passed: typeof verdict === 'boolean' ? verdict : null,
      labeller: LABELLERS.get(source.source_type) ?? null,
      fault: typeof verdict === 'boolean' ? null : `trace ${trace.trace_id}: ${verdict}`,
      field: (name) => fieldIn(places, name),
    };
  });
}

/** The verdict, or why there is none. A bare 1 is the best of one scale and the worst of another. */
function readFeedback(feedback: Assessment['feedback'], { assessment, 'min-value': least }: Mlflow): boolean | string {
  const value = feedback?.value;
  if (feedback?.error) return 'the judge gave an error';
  if (least !== undefined) return typeof value === 'number' ? value >= least : whyUnfit(assessment, value, 'a number');
  const verdict = /^\d/.test(textOf(value) ?? '') ? null : verdictOf(value);
  return verdict ?? whyUnfit(assessment, value, 'yes or no, and a number needs "min-value"');
}

function fieldIn(places: readonly Readonly<Record<string, string>>[], name: string): string | null {
  return textOf(places.flatMap(Object.entries).find(([key]) => key.toLowerCase() === name)?.[1]);
}
