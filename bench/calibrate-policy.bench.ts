import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { contextOf, decoysOf } from '../src/core/calibration/decoys.ts';
import { decide, parsePolicy } from '../src/index.ts';
import { evidenceOf } from '../src/gate/calibrate/facts.ts';
import { CaseFacts } from '../src/gate/calibrate/schema.ts';
import { ROOT, scratchFile } from '../test/support/cli.ts';
import { printTable, randomFrom, timeBareNode, timeHeadlock } from './measure.ts';

const POLICY = join(ROOT, 'examples/policies/agent-code.yml');

function casesOf(count, random) {
  const word = () => random().toString(36).slice(2, 8);
  return Array.from({ length: count }, (_, index) => {
    const isOwned = index % 2 === 0;
    const files = [`${isOwned ? 'auth' : 'src'}/${word()}.ts`, `test/${word()}.ts`];
    const review = isOwned ? { approvals: ['owner'] } : { 'ai-reviews': ['greptile'] };
    return { name: word(), facts: { files, ...review }, expect: 'allow' };
  });
}

/** The same decisions in this process, with the decoys made beforehand. */
async function timeDecisions(defaults, cases) {
  const policy = await parsePolicy(readFileSync(POLICY, 'utf8'));
  const evidences = cases.map(({ facts }) => evidenceOf(CaseFacts.parse({ ...defaults, ...facts })));
  const decoys = evidences.flatMap((evidence) => decoysOf(policy, contextOf(policy, evidence)));
  const start = performance.now();
  for (const { context } of decoys) decide(policy, context.evidence, context.now);
  return performance.now() - start;
}

export default async function bench({ seed }) {
  const bare = await timeBareNode();
  const defaults = { author: 'coder[bot]', checks: { test: 'success' }, codeowners: '/auth/ @owner' };
  const rows = [];
  for (const count of [300, 4, 3000]) {
    const cases = casesOf(count, randomFrom(seed));
    const file = scratchFile('cases.yml', stringify({ version: 1, policy: POLICY, defaults, cases }));
    const { ms, mb, stdout } = await timeHeadlock(['calibrate', file, '--format', 'json'], { runs: 5 });
    const decisions = await timeDecisions(defaults, cases);
    const figures = {
      ms,
      MB: mb,
      'decisions ms': decisions,
      'of two bare starts and the decisions': ms / (2 * bare.ms + decisions),
    };
    rows.push({ cases: count, decoys: JSON.parse(stdout).decoys, ...figures });
  }
  printTable(rows.toSorted((a, b) => a.cases - b.cases));
}
