import { expect, test } from 'vitest';
import { Counter } from '../../src/features/track-record/scores/counter.ts';
import { rowsOfTrace, TracePage } from '../../src/features/track-record/scores/mlflow.ts';

test('a cohort that names the judge still counts the traces that no judge has seen', () => {
  const now = new Date().toISOString();
  const settings = { experiment: '1', assessment: 'ok', sampled: false };
  const cohort = [
    ['agent', 'v2'],
    ['judge', 'r7'],
  ];
  const by = (judge) => [{ assessment_name: 'ok', source: { source_id: judge }, feedback: { value: true } }];
  const traces = [
    ['v2', by('r7')],
    ['v2', by('r6')],
    ['v2', []],
    ['v1', []],
  ].map(([agent, assessments], n) => ({ trace_id: `t${n}`, request_time: now, tags: { agent }, assessments }));
  const counter = new Counter({ source: { mlflow: settings }, cohort, labeller: 'any', windowMs: 1000 }, now);
  for (const trace of TracePage.parse({ traces }).traces)
    for (const row of rowsOfTrace(trace, settings)) counter.add(row);
  expect(counter.finish({})).toMatchObject({
    outcomes: { passed: 1, total: 1 },
    unjudged: 1,
    leftOut: { otherCohort: 2 },
  });
});
