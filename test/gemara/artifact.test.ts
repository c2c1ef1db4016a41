import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { readYaml } from '../../src/core/document/yaml.ts';
import { readGemara } from '../../src/features/gemara/core/read/artifact.ts';
import { looksLikeGemara } from '../../src/features/gemara/core/recognize.ts';
import { artifacts } from './artifacts.ts';
import { problemsOf } from './problems.ts';

const yamlOf = (data) => stringify(data, { aliasDuplicateObjects: false });
const read = (text, expected?) => readGemara(readYaml(text, 'a.yml'), expected);

/** The sample with values set at dotted paths. `undefined` removes a key. */
function changed(type, changes) {
  const artifact = JSON.parse(JSON.stringify(artifacts[type]));
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.split('.');
    keys.slice(0, -1).reduce((node, key) => node[key], artifact)[keys.at(-1)] = value;
  }
  return yamlOf(artifact);
}

const REQUIREMENT = 'controls.0.assessment-requirements.0';
const LOG = 'evaluations.0.assessment-logs.0';
const RESULT = 'actions.0.justification.assessments.0.result';
const { metadata, groups } = artifacts.ControlCatalog;

describe.each(Object.entries(artifacts))('%s', (type, artifact) => {
  it('reads alike from YAML and JSON, with a byte-order mark and CRLF too', () => {
    const clean = read(yamlOf(artifact), type);
    expect(clean).toMatchObject(artifact);
    for (const text of [yamlOf(artifact), JSON.stringify(artifact, null, '\t')]) {
      expect(read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(clean);
    }
  });

  it('refuses an unknown key in every mapping but a payload', () => {
    const mappings = (node, path) =>
      typeof node !== 'object' || path.endsWith('payload.')
        ? []
        : [
            ...(Array.isArray(node) ? [] : [path]),
            ...Object.entries(node).flatMap(([key, child]) => mappings(child, `${path}${key}.`)),
          ];
    const strays = mappings(artifact, '').map((path) => [`${path}stray`, 1]);
    expect(problemsOf(() => read(changed(type, Object.fromEntries(strays))))).toHaveLength(strays.length);
  });
});

it.each([
  ['ControlCatalog', 'controls.1.id', 'CI', '"CI" is used more than once in controls'],
  ['ControlCatalog', 'groups.1', groups[0], 'more than once in groups'],
  ['ControlCatalog', 'controls.0.group', 'other', '"other" is not declared in groups'],
  ['ControlCatalog', `${REQUIREMENT}.applicability.0`, 'some', 'not declared in metadata.applicability-groups'],
  ['ControlCatalog', `${REQUIREMENT}.state`, 'Retired', '"CI.1" is retired'],
  ['ControlCatalog', 'groups', undefined, 'with controls needs groups'],
  ['ControlCatalog', 'metadata.applicability-groups', undefined, 'needs metadata.applicability-groups'],
  ['ControlCatalog', 'metadata.mapping-references', undefined, 'with extends needs metadata.mapping-references'],
  ['ControlCatalog', 'controls', [], 'The list is empty'],
  ['Policy', 'metadata.mapping-references.1', metadata['mapping-references'][0], 'more than once'],
  ['Policy', 'metadata.applicability-groups.1', metadata['applicability-groups'][0], 'more than once'],
  ['Policy', 'metadata.version', 1.5, 'Expected text'],
  ['Policy', 'metadata.date', '2026-03-01', 'a date and a time'],
  ['Policy', 'metadata.date', '2026-03-01T09:00Z', 'a date and a time'],
  ['Policy', 'metadata.date', '2026-02-30T09:00:00Z', 'a date and a time'],
  ['Policy', 'metadata.author.uri', 'file:///gate', 'a web address'],
  ['Policy', 'metadata.mapping-references.0.url', 'example.com', 'the address of a document'],
  ['Policy', 'contacts.responsible.0.email', 'team@example', 'an email address'],
  ['Policy', 'adherence.evaluation-methods.0.type', 'Gate', 'Cannot be "Gate"'],
  ['Policy', 'adherence.enforcement-methods.0.type', 'Intent', 'Cannot be "Intent"'],
  ['Policy', 'metadata.type', undefined, 'metadata.type: Missing'],
  ['Policy', 'metadata.type', 'ThreatCatalog', 'This is a Gemara ThreatCatalog'],
  ['EvaluationLog', `${LOG}.requirement.reference-id`, 'other', 'but its control refers to "merge"'],
  ['EvaluationLog', `${LOG}.steps-executed`, 1.5, 'a whole number'],
  ['EnforcementLog', 'disposition', 'Clear', "Clear, but this assessment's result is Failed"],
  ['AuditLog', 'results.1', artifacts.AuditLog.results[0], 'more than once in results'],
  ['AuditLog', 'results.0.criteria-reference.reference-id', 'other', 'not declared in criteria'],
  ['AuditLog', 'results.0.evidence.0.source.digest', '00ff', 'a digest'],
])('refuses a %s with a wrong %s (%#)', (type, path, value, message) => {
  const [problem] = problemsOf(() => read(changed(type, { [path]: value })));
  expect(problem.message).toContain(message);
  expect(problem.suggestion).not.toBe('Correct this value.');
});

it('points at the line of a dangling reference, and names what is declared', () => {
  const text = changed('ControlCatalog', { 'controls.1.group': 'qualty' });
  expect(problemsOf(() => read(text))).toMatchObject([
    {
      file: 'a.yml',
      line: text.split('\n').indexOf('    group: qualty') + 1,
      column: 5,
      suggestion: expect.stringContaining('"quality"'),
    },
  ]);
});

it('allows what CUE fills in to be left out', () => {
  const policy = read(changed('Policy', { scope: undefined, imports: undefined, adherence: undefined }));
  expect([policy.scope, policy.imports, policy.adherence]).toEqual([{ in: {} }, {}, {}]);
  expect(read(changed('ControlCatalog', {})).controls[0].state).toBe('Active');
  expect(problemsOf(() => read(changed('EvaluationLog', { [`${LOG}.requirement.reference-id`]: undefined })))).toEqual(
    [],
  );
});

it('accepts a Clear log only when it states each pass', () => {
  const clear = (result) => changed('EnforcementLog', { disposition: 'Clear', [RESULT]: result });
  expect(read(clear('Passed')).disposition).toBe('Clear');
  expect(() => read(clear(undefined))).toThrow('result: Missing');
});

it('refuses another type than the one expected', () => {
  expect(() => read(yamlOf(artifacts.AuditLog), 'Policy')).toThrow(
    'This is a Gemara AuditLog. Headlock reads only Policy here.',
  );
});

it.each([
  ['metadata: text', true],
  ['controls: []', true],
  ['{ metadata: { gemara-version: "1" }, rules: [] }', true],
  ['{ version: 1, rules: [] }', false],
  ['{ version: 1, metadata: { owner: platform } }', false],
  ['extends: []', false],
  ['text', false],
  ['', false],
])('takes `%s` for Gemara: %s', (text, expected) => {
  expect(looksLikeGemara(readYaml(text, 'a.yml'))).toBe(expected);
});
