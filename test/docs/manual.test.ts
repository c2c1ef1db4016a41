import { copyFileSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parsePolicy } from '../../src/index.ts';
import { headlock, ROOT, scratchFolder } from '../support/cli.ts';
import { blocksOf, runBlocks } from '../support/docs.ts';
import { APPROVED, CI, policyText, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';

const PAGES = [
  'README.md',
  'SECURITY.md',
  'CHANGELOG.md',
  ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const prose = (path) => read(path).replace(/^```[^]*?^```|`[^`\n]*\]\([^`\n]*`/gm, '');
const anchorsOf = (path) =>
  [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

test.for(PAGES)('every link in %s leads somewhere', (page) => {
  const broken = [...prose(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the README links every page', () => {
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test('every --help has an example', async () => {
  const lacking = async (path) => {
    const { stdout } = await headlock([...path, '--help']);
    const [, listed = ''] = /^Commands:\n([^]*?)(?:\n\n|$(?![^]))/m.exec(stdout) ?? [];
    const below = [...listed.matchAll(/^ {2}(?!help)([a-z]+)/gm)].map(([, name]) => lacking([...path, name]));
    const own = /^Examples?:\n.*headlock /m.test(stdout) ? [] : [path.join(' ')];
    return [...own, ...(await Promise.all(below)).flat()];
  };
  expect(await lacking([])).toEqual([]);
});

test.for(blocksOf('policy.md', 'yaml'))('policy %# of its page is valid', async (text) => {
  expect((await parsePolicy(text)).faults).toEqual([]);
});

/** A clone on the branch of a pull request that is ready. */
async function cloneWithPullRequest() {
  const world = await worldWith(forge, [CI, APPROVED]);
  const change = await readyChange(world);
  const cwd = scratchFolder();
  await execa('git', ['init', '--quiet', '--initial-branch', change.branch], { cwd });
  await execa('git', ['remote', 'add', 'origin', `${world.repoUrl}.git`], { cwd });
  writeFileSync(join(cwd, '.headlock.yml'), policyText([CI]));
  const asTyped = (block) =>
    block
      .replace('https://github.com/OWNER/REPO/pull/7', change.url)
      .replace('https://github.com/OWNER/REPO', world.repoUrl)
      .replaceAll('check 7', `check ${change.number}`);
  return (blocks) => runBlocks(blocks.map(asTyped), { cwd, env: world.env });
}

test('the commands of the pages on check and the policy run', async () => {
  const run = await cloneWithPullRequest();
  const output = await run([...blocksOf('check.md', 'sh'), ...blocksOf('policy.md', 'sh')]);
  expect(output.match(/^ALLOW|"verdict": "allow"|is a valid policy/gm)).toHaveLength(7);
});

test('the README shows real output', async () => {
  const { stdout } = await headlock(['check', join(ROOT, 'examples/evidence/stale-ai-review.json')]);
  expect(blocksOf('../README.md', 'text')).toEqual([`${stdout}\n`]);
});

test("the README's commands for a repository of one's own run", async () => {
  const run = await cloneWithPullRequest();
  const blocks = blocksOf('../README.md', 'sh').filter((block) => block.startsWith('headlock'));
  expect(await run(blocks)).toMatch(/^ALLOW[^]*premature/);
});

test('the commands and the cases of the page on calibration run', async () => {
  const cwd = scratchFolder();
  const either = { id: 'reviewed', any: [{ approvals: { count: 1 } }, { review: { by: 'greptile' } }] };
  const policy = policyText([{ id: 'ci', checks: { require: [{ name: 'test', app: 'github-actions' }] } }, either]);
  for (const name of ['.headlock.yml', 'new.yml']) writeFileSync(join(cwd, name), policy);
  writeFileSync(join(cwd, '.headlock.cases.yml'), blocksOf('calibrate.md', 'yaml')[0]);
  copyFileSync(join(ROOT, 'examples/evidence/clean.json'), join(cwd, 'evidence.json'));
  symlinkSync(join(ROOT, 'examples'), join(cwd, 'examples'));
  expect(await runBlocks(blocksOf('calibrate.md', 'sh'), { cwd })).toMatch(
    /CALIBRATED[^]*failures="0"[^]*not before: 0/,
  );
});
