import { expect, it } from 'vitest';
import { joinBaseline } from '../../src/features/gemara/core/baseline/catalog.ts';
import { findRequirement, indexRequirements } from '../../src/features/gemara/core/read/requirement.ts';
import { problemsOf } from './problems.ts';

const head = {
  file: 'metadata.yaml',
  text: `title: Split
metadata:
  id: split
  type: ControlCatalog
  gemara-version: 1.0
  description: In parts.
  draft: true
  author: { id: team, name: Team, type: Human }
  applicability-groups: [{ id: all, title: All, description: Everyone. }]
`,
};

const family = (id, edit = (text) => text) => ({
  file: `${id}.yaml`,
  text: edit(`groups: [{ id: ${id}, title: Group, description: A group. }]
controls:
  - id: ${id}-01
    title: Control
    objective: An aim.
    group: ${id}
    guidelines:
      - reference-id:
        entries: [{ reference-id: 2.10 }]
    assessment-requirements:
      - { id: ${id}-01.01, text: A rule of ${id}., applicability: [all] }
`),
});

const withSecond = (from, to) => joinBaseline(head, [family('AA'), family('BB', (text) => text.replace(from, to))]);
const catalog = joinBaseline(head, [family('AA'), family('BB')]);

it('joins the families in order, and keeps unquoted numbers as written', () => {
  expect(catalog.groups.map(({ id }) => id)).toEqual(['AA', 'BB']);
  expect(catalog.metadata).toMatchObject({ 'gemara-version': '1.0', draft: true });
  expect(catalog.controls[1].guidelines).toEqual([{ 'reference-id': '', entries: [{ 'reference-id': '2.10' }] }]);
});

it.each([
  ['objective', 'objectiv', 5],
  ['group: BB', 'group: CC', 6],
  ['id: BB-01', 'id: AA-01', 3],
  ['[all]', '[some]', 11],
])('locates %s changed to %s in its own file', (from, to, line) => {
  expect(problemsOf(() => withSecond(from, to)).at(-1)).toMatchObject({ file: 'BB.yaml', line });
});

it('locates a fault of the metadata in the head', () => {
  const text = head.text.replace(/ {2}applicability-groups.*/, '');
  expect(problemsOf(() => joinBaseline({ ...head, text }, [family('AA')]))).toMatchObject([{ file: 'metadata.yaml' }]);
});

it('finds a requirement with its control', () => {
  expect(findRequirement(indexRequirements([catalog]), 'BB-01.01')).toMatchObject({
    control: { id: 'BB-01' },
    requirement: { text: 'A rule of BB.', state: 'Active' },
  });
});

it('refuses an unknown id with the nearest one, and an id that two requirements share', () => {
  expect(() => findRequirement(indexRequirements([catalog]), 'BB-01.1')).toThrow(
    expect.objectContaining({ next: 'Did you mean "BB-01.01"?' }),
  );
  expect(() => findRequirement(indexRequirements([withSecond('BB-01.01', 'AA-01.01')]), 'AA-01.01')).toThrow(
    'more than one',
  );
});
