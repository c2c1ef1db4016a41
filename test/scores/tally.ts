import { keyOf } from '../../src/features/track-record/core/rule/options.ts';
import { trackRecord } from '../../src/features/track-record/core/rule/index.ts';
import { decide, observed, parsePolicy } from '../../src/index.ts';
import { Counter } from '../../src/features/track-record/scores/counter.ts';
import { readScoresFile } from '../../src/features/track-record/scores/file.ts';
import { evidenceWith } from '../support/evidence.ts';
import { CI, policyText } from '../support/judging.ts';

/** A few bytes at a time, so that rows and characters are cut in two. */
async function* chunksOf(content) {
  const bytes = Buffer.from(content);
  for (let start = 0; start < bytes.length; start += 61) yield bytes.subarray(start, start + 61);
}

/** Decides on a change that is otherwise in order, from the bytes of a scores file. */
export async function judgeScores(content, options = {}, { now = new Date().toISOString(), ...facts } = {}) {
  const rule = { scores: 'scores.jsonl', 'min-rate': 0.9, ...options };
  const policy = await parsePolicy(policyText([{ id: 'record', 'track-record': rule }, CI]));
  const [{ population }] = policy.needs.usesOf(trackRecord);
  const counter = new Counter(population, now);
  const sha256 = await readScoresFile(rule.scores, chunksOf(content), (row) => counter.add(row));
  const tally = counter.finish({ name: rule.scores, commit: null, sha256 });
  const evidence = evidenceWith({
    ...facts,
    trackRecords: [{ population: keyOf(population), tally: observed(tally) }],
  });
  return { tally, ...decide(policy, evidence, now) };
}
