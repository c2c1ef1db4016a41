import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findingsOf, VERDICTS_PATH } from './verdicts.ts';

const ADVICE = 'Receipts of this version would no longer verify. Raise RULES_VERSION, and run: npm run record-verdicts';

test('stored evidence gets the findings that were recorded for this version of the rules', async () => {
  const [passing, ...cases] = readFileSync(VERDICTS_PATH, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(new Set(cases.map(({ findings }) => findings.verdict))).toEqual(new Set(['allow', 'wait', 'hold']));
  for (const each of cases) expect(await findingsOf(each, passing), `${each.name}. ${ADVICE}`).toEqual(each.findings);
});
