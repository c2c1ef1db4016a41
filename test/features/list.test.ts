import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FEATURES } from '../../src/features/index.ts';
import * as library from '../../src/index.ts';

test('every folder of features is in the list', () => {
  const folders = readdirSync('src/features', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(FEATURES).toHaveLength(folders.length);
});

test('the features add only their public functions to the library', async () => {
  expect(Object.keys(await import('../../src/features/list.ts'))).toEqual(['branches']);
  expect(library.branches).toBeTypeOf('function');
});
