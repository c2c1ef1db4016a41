import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readYaml } from '../../src/core/document/yaml.ts';
import { readGemara } from '../../src/features/gemara/artifact.ts';
import { plainlyValidType } from '../../src/features/gemara/quick.ts';
import { DATA, EXAMPLE, read } from './scenes.ts';

const CATALOG = read(EXAMPLE, 'catalog.yaml');

test('a plain artifact takes the quick way, and one with an anchor does not', () => {
  expect(plainlyValidType(CATALOG)).toBe('ControlCatalog');
  expect(plainlyValidType(CATALOG.replace('title: ', 'title: &name '))).toBeNull();
});

test.skipIf(!existsSync(DATA))('the OpenSSF Baseline takes the quick way', () => {
  expect(plainlyValidType(read(DATA, 'gemara/good-osps.yml'))).toBe('ControlCatalog');
});

test('the quick way accepts nothing that the full reader refuses', () => {
  const typo = fc.constantFrom(...'#:-"\'[]{},>|@`?\\ \n\r\t*&!%'.split(''), '', ': ', ' #', '\n  ', '\n---\n');
  const property = fc.property(fc.nat(CATALOG.length), fc.nat(3), typo, (at, cut, typed) => {
    const text = CATALOG.slice(0, at) + typed + CATALOG.slice(at + cut);
    const type = plainlyValidType(text);
    expect(type && readGemara(readYaml(text, 'catalog.yaml')).metadata.type).toBe(type);
  });
  fc.assert(property, { seed: 7, numRuns: 400 });
});
