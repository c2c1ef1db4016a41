import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { BREACHES, DOUBTS } from '../../src/core/audit/causes.ts';
import { lintFile } from '../../src/gate/policy/lint.ts';
import { timelineChart } from '../../src/audit/reports/charts/timeline.ts';
import { ROOT, scratchFile, scratchFolder } from '../support/cli.ts';
import { blocksOf, runBlocks } from '../support/docs.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { variedWorld, withLedger } from './support.ts';

let forge;
let print;
beforeAll(async () => {
  forge = await startGitHub();
  ({ print } = await variedWorld(forge));
});
afterAll(() => forge.stop());

test.each(['text', 'csv', 'gemara', 'html'])(
  "%s lets no title move a terminal's cursor or turn its text",
  async (format) => {
    const text = await print(format);
    expect([text.includes('alert(1)'), text.includes('\u001b'), text.includes('\u202e')]).toEqual([true, false, false]);
  },
);

test('the text gives all three counts, each cause and each link', async () => {
  const text = await print('text');
  expect(text).toMatch(
    /4 merges since .*: 2 clean, 1 premature, 1 unknown\.\nAlso: 1 direct push and 1 reverted merge\.$/,
  );
  expect(text).toMatch(/^premature {2}#2 .*\n +Red CI: .*test.*\n.*agent <b>codex \(by trailers\) +http.*\/pull\/2$/m);
  expect(text).toContain('does not say whether stranger could write then');
});

test('the CSV has a row for each merge, and no formula', async () => {
  const rows = parse(await print('csv'), { columns: true });
  expect(rows.map(({ number, finding, causes }) => `${number} ${finding} ${causes}`.trim())).toEqual([
    '1 clean',
    '2 premature red-ci',
    '3 unknown access-unknown',
    '4 clean',
  ]);
  expect(rows[1].title).toMatch(/^'=cmd/);
});

test.each([
  [[], ['Observation', 'Finding', 'Gap', 'Strength', 'Observation']],
  [['--since', '1s'], ['Observation']],
])('the AuditLog of %j is valid', async (flags, types) => {
  const text = await print('gemara', ...flags);
  expect(await lintFile(scratchFile('audit.yaml', text))).toMatchObject({ valid: true });
  expect(parseYaml(text).results.map(({ type }) => type)).toEqual(types);
});

test('the page has no script, no inline style and nothing to fetch, and links each change', async () => {
  const page = await print('html');
  expect(page).not.toMatch(/<script|<b>codex|\s(style|src)=|<link|url\(|NaN|undefined/);
  expect(page.match(/href="[^"]*\/pull\/\d"/g)).toHaveLength(4);
});

test.each([0.01, 1, 30, 400, 4000, 19_000])('the chart of %d days shows every merge, in few bars', async (days) => {
  const now = Date.parse('2027-01-04T10:30:00Z');
  const ago = (part) => new Date(now - part * days * 86_400_000).toISOString();
  const merges = Array.from({ length: 301 }, (_, index) => ({ finding: 'clean', mergedAt: ago(index / 300) }));
  const svg = String(await timelineChart(merges, { since: ago(1), until: ago(0) }));
  const bars = [...svg.matchAll(/: (\d+) clean/g)].map(([, count]) => Number(count));
  expect([bars.reduce((a, b) => a + b), bars.length <= 94]).toEqual([301, true]);
});

test('the commands of audit.md run, and it names every cause', async () => {
  const world = await forge.world({ name: 'shop' });
  world.seed.merges(2);
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'trial.yml'), blocksOf('audit.md', 'yaml')[0]);
  const blocks = blocksOf('audit.md', 'sh').map((block) => block.replaceAll('https://github.com', forge.url));
  expect(await runBlocks(blocks, { cwd, env: withLedger(world.env) })).toContain('could have merged unattended');
  const page = readFileSync(join(ROOT, 'docs/audit.md'), 'utf8');
  expect(Object.keys({ ...BREACHES, ...DOUBTS }).filter((cause) => !page.includes(`\`${cause}\``))).toEqual([]);
});
