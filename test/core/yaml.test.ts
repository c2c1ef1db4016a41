import { expect, test } from 'vitest';
import * as z from 'zod';
import { readYaml } from '../../src/core/document/yaml.ts';

test('one parse gives both the typed values and the text as written', () => {
  const document = readYaml('a: &a { n: 2.10, id: 1234e56, on: true }\nb: { <<: *a, 007: ~, blank: }\n', 'f.yml');
  expect(document.asWritten().data.b).toEqual({ n: '2.10', id: '1234e56', on: true, '007': '~', blank: '' });
  expect(document.data.b).toEqual({ n: 2.1, id: 1234e56, on: true, 7: null, blank: null });
});

test.each([
  ['```yaml\nversion: 1\n```\n', 'f.yml:1:1: This line is a Markdown code fence. Remove'],
  ['version: "1"\n', 'f.yml:1:1: version: Cannot be in quotes. Write 1.'],
  ['# To do\n', 'f.yml:1:1: The file is empty.'],
])('%j is refused with its cause', (text, message) => {
  const schema = z.object({ version: z.literal(1, 'Too new\nUpgrade.') });
  expect(() => readYaml(text, 'f.yml').as(schema)).toThrow(message);
});
