import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FEATURE_PARTS, FEATURES } from '../../src/features/index.ts';
import * as library from '../../src/index.ts';

test('every folder of features is in the list', () => {
  const folders = readdirSync('src/features', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(FEATURES).toHaveLength(folders.length);
});

test('the features add only their public functions to the library', async () => {
  expect(Object.keys(await import('../../src/features/list.ts'))).toEqual(['branches']);
  expect(library.branches).toBeTypeOf('function');
});

test('no code outside the features names one of their parts, which would not build without the feature', () => {
  const names = new RegExp(`\\b(${[...FEATURE_PARTS.keys()].join('|')})\\b`);
  const files = readdirSync('src', { recursive: true }).filter((path) => /^(?!features).*\.ts$/.test(path));
  const codeOf = (path) => readFileSync(`src/${path}`, 'utf8').replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, '');
  expect(files.filter((path) => names.test(codeOf(path)))).toEqual([]);
});
