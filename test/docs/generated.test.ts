import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { generatedFiles } from '../../scripts/generated.ts';
import { BUILT_IN_POLICY } from '../../src/core/policy/source.ts';
import { ROOT } from '../support/cli.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

test.for(Object.entries(generatedFiles()))('%s is up to date', ([path, text]) => {
  expect(read(path) === text, 'Run: npm run generate').toBe(true);
});

test("the editors' schema accepts a policy, and refuses a misspelt key at any depth", () => {
  const isValid = new Ajv({ validateFormats: false }).compile(JSON.parse(read('schema/policy.json')));
  expect(isValid(parse(BUILT_IN_POLICY))).toBe(true);
  expect(isValid(parse(BUILT_IN_POLICY.replace('count', 'cuont')))).toBe(false);
  expect(isValid(parse(BUILT_IN_POLICY.replace('rules', 'rule')))).toBe(false);
});
