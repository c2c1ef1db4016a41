import { expect, test } from 'vitest';
import { readYaml } from '../../src/core/document/yaml.ts';

test('one parse gives both the typed values and the text as written', () => {
  const document = readYaml('a: &a { n: 2.10, id: 1234e56, on: true }\nb: { <<: *a, 007: ~, blank: }\n', 'f.yml');
  expect(document.asWritten().data.b).toEqual({ n: '2.10', id: '1234e56', on: true, '007': '~', blank: '' });
  expect(document.data.b).toEqual({ n: 2.1, id: 1234e56, on: true, 7: null, blank: null });
});
