import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readYaml } from '../../src/core/document/yaml.ts';
import { readGemara } from '../../src/features/gemara/core/read/artifact.ts';
import { joinBaseline } from '../../src/features/gemara/core/baseline/catalog.ts';
import { looksLikeGemara } from '../../src/features/gemara/core/recognize.ts';
import { findRequirement, indexRequirements } from '../../src/features/gemara/core/read/requirement.ts';
import { problemsOf } from '../gemara/problems.ts';

const DATA = resolve(import.meta.dirname, '../../../shared/data');

function filesIn(folder) {
  const path = join(DATA, folder);
  return readdirSync(path).map((file) => ({ file, text: readFileSync(join(path, file), 'utf8') }));
}

describe.skipIf(!existsSync(DATA))('public Gemara files', () => {
  it.each(['gemara', 'gemara-lab'])('in %s are refused exactly when their name starts with bad', (folder) => {
    const files = filesIn(folder);
    expect(files.length).toBeGreaterThan(2);
    for (const { file, text } of files) {
      const document = readYaml(text, file);
      expect(looksLikeGemara(document), file).toBe(true);
      expect(problemsOf(() => readGemara(document)).length > 0, file).toBe(file.startsWith('bad'));
    }
  });

  it('of the OpenSSF Baseline join into one catalog', () => {
    const files = filesIn('osps');
    const catalog = joinBaseline(
      files.find(({ file }) => file === 'metadata.yaml'),
      files.filter(({ file }) => file.startsWith('OSPS-')),
    );
    expect([catalog.groups.length, catalog.controls.length]).toEqual([8, 41]);
    expect(catalog.metadata['mapping-references'].find(({ id }) => id === 'CSF').version).toBe('2.0');
    for (const id of ['QA-03.01', 'QA-06.01', 'QA-07.01', 'AC-03.01', 'AC-03.02', 'LE-01.01']) {
      const { control, requirement } = findRequirement(indexRequirements([catalog]), `OSPS-${id}`);
      expect(control.id).toBe(`OSPS-${id.slice(0, 5)}`);
      expect(requirement.text).toContain('MUST');
    }
    expect(problemsOf(() => readGemara(readYaml(JSON.stringify(catalog), 'joined.json')))).toEqual([]);
  });
});
