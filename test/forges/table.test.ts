import { readdirSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { describe, expect, it } from 'vitest';
import { FORGES, forgeOf } from '../../src/forges/table.ts';
import { decide, parsePolicy } from '../../src/index.ts';
import { evidenceWith, file } from '../support/evidence.ts';

const NAMES = FORGES.map(({ name }) => name);

const policyOf = (rule) => parsePolicy(JSON.stringify({ version: 1, rules: [{ id: 'rule', ...rule }] }));
const codesOf = (policy, evidence) => decide(policy, evidence, evidence.readAt).results.map(({ code }) => code);

describe('the table of forges', () => {
  it("is the only source file outside a forge's folder that names it", () => {
    const name = `(${NAMES.join('|')})`;
    const naming = new RegExp(
      [`['"\`]${name}['"\`]`, `(^|[{,])\\s*${name}\\s*[:,}]`, `\\|${name}\\b`, `(forges|'\\.)/${name}/`].join('|'),
      'm',
    );
    const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter(
      (path) => path.endsWith('.ts') && !NAMES.includes(path.split('/')[1]),
    );
    expect(sources.filter((path) => naming.test(readFileSync(`src/${path}`, 'utf8')))).toEqual(['forges/table.ts']);
  });

  it("loads no forge's requests until they are asked for", async () => {
    const { metafile } = await build({
      entryPoints: ['src/forges/table.ts'],
      bundle: true,
      packages: 'external',
      platform: 'node',
      format: 'esm',
      metafile: true,
      write: false,
    });
    const loaded = new Set(['src/forges/table.ts']);
    for (const path of loaded)
      for (const each of metafile.inputs[path]?.imports ?? [])
        if (each.kind === 'import-statement') loaded.add(each.path);
    expect(loaded).toContain('src/forges/gitea/facts.ts');
    expect([...loaded].filter((path) => /\/http\/|webhooks/.test(path))).toEqual([]);
  });
});

describe("a forge's capabilities", () => {
  it.each([
    ['github', 'review-missing'],
    ['gitlab', 'reviewer-unnamed'],
    ['gitea', 'reviewer-unsupported'],
  ])('come from the name %s where the evidence has none', async (forge, code) => {
    const { capabilities: _dropped, ...evidence } = evidenceWith({ change: { forge } });
    expect(codesOf(await policyOf({ review: { by: 'qodo' } }), evidence)).toContain(code);
  });

  it('are never guessed for an unknown name', async () => {
    const { capabilities: _dropped, change, ...parts } = evidenceWith();
    const policy = await policyOf({ approvals: {} });
    expect(() => codesOf(policy, { ...parts, change: { ...change, forge: 'other' } })).toThrow(
      'knows no forge named "other"',
    );
  });

  const onOtherForge = (capabilities, facts) => {
    const evidence = evidenceWith(facts);
    return {
      ...evidence,
      change: { ...evidence.change, forge: 'other' },
      capabilities: { ...forgeOf({ forge: 'github' }).capabilities, ...capabilities },
    };
  };

  it.each([
    ['last-match', false],
    ['regex', true],
  ])('pick the CODEOWNERS dialect %s, whatever the name', async (dialect, needsOwner) => {
    const evidence = onOtherForge({ codeowners: { dialect, paths: ['CODEOWNERS'] } }, { codeowners: 'src/.+ @bob' });
    const codes = codesOf(await policyOf({ approvals: { from: 'codeowners' } }), evidence);
    expect(codes.includes('approval-missing')).toBe(needsOwner);
  });

  it("make the forge's own CI files govern the gate", async () => {
    const policy = await policyOf({ checks: { require: ['test'] } });
    const facts = { files: [file('.other/CI.yml')], reviews: [] };
    expect(codesOf(policy, onOtherForge({}, facts))).not.toContain('gate-change-unapproved');
    expect(codesOf(policy, onOtherForge({ ciPaths: ['.other/ci.yml'] }, facts))).toContain('gate-change-unapproved');
  });
});
