import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { headlock, scratchFile, scratchFolder } from '../support/cli.ts';
import { APPROVED, CI, policyText, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { failField, tap } from '../worlds/tap.ts';

let forge;
let world;
let ready;
let saved;
beforeAll(async () => {
  forge = await startGitHub();
  world = await worldWith(forge, [CI, APPROVED]);
  ready = await readyChange(world);
  saved = scratchFile('evidence.json', '');
  await headlock(['check', ready.url, '--save', saved], { env: world.env });
});
afterAll(() => forge.stop());

const run = (args, options = {}) => headlock(['check', ...args], { env: world.env, ...options });

function expectRefusal({ exitCode, stdout, stderr }, message) {
  expect({ exitCode, stdout, stderr }).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(stderr).not.toMatch(/\n\s+at |HEADLOCK_DEBUG/);
}

describe('bad input', () => {
  test('a wrong URL, no token, a wrong flag and no clone', async () => {
    expectRefusal(await run([world.repoUrl]), /not the URL of a pull or merge request/);
    expectRefusal(await run([ready.url], { env: {} }), /no token for .*GH_HOST is not set/);
    expectRefusal(await run([ready.url], { env: { GH_HOST: world.env.GH_HOST } }), /Set GH_ENTERPRISE_TOKEN/);
    expectRefusal(await run([ready.url, '--format', 'xml']), /Allowed choices are text, json/);
    expectRefusal(await run([ready.url, '--timeout', 'soon']), /such as 30m/);
    expectRefusal(await run(['7']), /not a clone/);
  });

  test('a dead forge', async () => {
    const wire = await tap(world);
    await wire.stop();
    expectRefusal(
      await run([wire.url(ready.url)], { env: wire.env }),
      /No answer from 127\.0\.0\.1:\d+: connect ECONNREFUSED/,
    );
  });

  test('evidence that is missing, cut, foreign, newer or damaged', async () => {
    const text = readFileSync(saved, 'utf8');
    const replaying = (content) => run([scratchFile('e.json', content)]);
    expectRefusal(await run(['absent.json']), /Cannot read absent\.json/);
    expectRefusal(await replaying(text.slice(0, 500)), /cut short/);
    expectRefusal(await replaying('{"verdict":"allow"}'), /not saved evidence/);
    expectRefusal(await replaying(text.replace('"version": 1', '"version": 2')), /version 2.*\n.*Upgrade Headlock/);
    expectRefusal(
      await replaying(text.replace('"state": "success"', '"state": "green"')),
      /damaged.*\n.*evidence\.checks\.value\[0\]\.state/,
    );
    expect((await replaying(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).exitCode).toBe(0);
  });

  test('nothing but the live change under its own policy is published', async () => {
    expectRefusal(
      await run([ready.url, '--publish', '--policy', scratchFile('p.yml', policyText([CI]))]),
      /--publish cannot be used with --policy/,
    );
    expectRefusal(await run([saved, '--publish']), /needs a live pull request/);
    expect(await ready.statuses()).toEqual([]);
  });

  test('a policy that breaks or cannot be read takes back a green status, and is never "no file"', async () => {
    const own = await worldWith(forge, [CI]);
    const change = await readyChange(own);
    const wire = await tap(own);
    const publishing = () => run([wire.url(change.url), '--publish'], { env: wire.env });
    await publishing();
    // The read is halved twice before its partial answer stands.
    wire.fail(/graphql/, failField(['data', 'repository', 'defaultBranchRef', 'target', 'policy0']), { times: 3 });
    expect(await publishing()).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('Could not read .headlock.yml'),
    });
    await publishing();
    await own.commit({ '.headlock.yml': '' });
    expectRefusal(await publishing(), /\.headlock\.yml:1:1: The file is empty/);
    await wire.stop();
    expect((await change.statuses()).map(({ state }) => state)).toEqual(['success', 'failure', 'success', 'failure']);
  });
});

test('--policy tries a local file, live or on saved evidence', async () => {
  const policy = scratchFile(
    'strict.yml',
    policyText([
      { id: 'two', approvals: { count: 2 } },
      { id: 'threads', threads: {} },
    ]),
  );
  for (const target of [ready.url, saved]) {
    expect(await run([target, '--policy', policy])).toMatchObject({
      exitCode: 8,
      stdout: expect.stringContaining(`the local file ${policy}`),
    });
  }
});

test('inside a clone, the repository and the branch name the change, and nothing stands in for the forge', async () => {
  const cwd = scratchFolder();
  await execa({ cwd })`git init -q -b ${ready.branch}`;
  await execa({ cwd })`git remote add origin ${world.repoUrl}.git`;
  for (const args of [[], [String(ready.number)]])
    expect((await run([...args, '--format', 'json'], { cwd })).json().head).toBe(ready.head);
  const wire = await tap(world);
  wire.fail(/graphql/, '500');
  await execa({ cwd })`git remote add upstream ${wire.url(world.repoUrl)}`;
  expectRefusal(await run([String(ready.number)], { cwd, env: wire.env }).finally(() => wire.stop()), /HTTP 500/);
  await execa({ cwd })`git remote remove upstream`;
  await execa({ cwd })`git switch -q -c unpublished`;
  expectRefusal(await run([], { cwd }), /no open pull request from the branch unpublished/);
});

test('--wait outlasts a failing forge until the verdict settles, and gives up with 8', async () => {
  const change = await world.open({ 'a.txt': 'a\n' });
  await change.review('alice', 'approve');
  expect((await run([change.url, '--wait', '--timeout', '1'])).exitCode).toBe(8);
  const wire = await tap(world);
  wire.fail(({ number }) => number >= 2 && number <= 4, '500');
  wire.before(5, () => change.check('test', 'success'));
  expect(await run([wire.url(change.url), '--wait'], { env: wire.env })).toMatchObject({ exitCode: 0, stderr: '' });
  await wire.stop();
  expect(wire.requests).toHaveLength(5);
});

test("others' text stays text, in a terminal, in Markdown and in the status", async () => {
  const hostile = 'x\u001b[2J\n::error::boom \u202e<img src=x> [a](https://example.invalid) @alice #1 | `b` 😀';
  const change = await readyChange(world, { 'a.txt': 'a\n' }, { title: hostile });
  await change.check(hostile, 'failure');
  const text = await run([change.url, '--publish']);
  const markdown = await run([change.url, '--format', 'markdown']);
  const [{ description }] = await change.statuses();
  for (const output of [text.stdout, markdown.stdout, description]) {
    expect(['\u001b', '\u202e', '\n::'].filter((danger) => output.includes(danger))).toEqual([]);
  }
  expect(markdown.stdout).not.toMatch(/(?<!\\)<img|(?<!\\)\[a\]|@alice|https:\/\/example|#1/);
  expect(description.length).toBeLessThanOrEqual(140);
  expect((await run([change.url, '--format', 'json'])).json().change.title).toBe(hostile);
  expect(text.stdout.split('\n')[3]).toMatch(/^failed +ci +Red on/);
});
