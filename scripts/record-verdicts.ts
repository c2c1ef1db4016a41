// Freezes a set of evidence with what this version of the rules makes of it. It never overwrites a version's record.
import { readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { contextOf, decoysOf } from '../src/core/calibration/decoys.ts';
import { parsePolicy } from '../src/index.ts';
import { PASSING_FACTS, REQUIREMENTS } from '../test/core/every-kind.ts';
import { findingsOf, VERDICTS_PATH } from '../test/stored/verdicts.ts';
import { evidenceWith } from '../test/support/evidence.ts';
import { policyText } from '../test/support/judging.ts';

const passing = evidenceWith(PASSING_FACTS);
const grants = [{ id: 'any', until: '2027-06-30' }];
const cases = new Map();

async function record(name, policy, evidence, now = evidence.readAt) {
  const altered = Object.entries(evidence).filter(([part, value]) => !isDeepStrictEqual(value, passing[part]));
  const input = JSON.parse(JSON.stringify({ policy, altered: Object.fromEntries(altered), now }));
  if (!cases.has(name)) cases.set(name, { name, ...input, findings: await findingsOf(input, passing) });
}

for (const [index, requirement] of REQUIREMENTS.entries()) {
  const id = `${Object.keys(requirement)[0]}-${index}`;
  const text = policyText([{ id, ...requirement }], { mode: 'enforce', grants });
  const policy = await parsePolicy(text);
  await record(id, text, passing);
  for (const { rule, decoy, context } of decoysOf(policy, contextOf(policy, passing)))
    await record(`${rule}: ${decoy.name}`, text, context.evidence, context.now);
}
const released = JSON.parse(readFileSync('test/stored/version-1/evidence.json', 'utf8'));
await record('evidence of version 1', released.policy.text.value, released.evidence);

const lines = [passing, ...cases.values()].map((line) => `${JSON.stringify(line)}\n`);
writeFileSync(VERDICTS_PATH, lines.join(''), { flag: 'wx' });
