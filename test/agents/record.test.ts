import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchFile } from '../support/cli.ts';
import { jsonLines, newLedger, REPO, range, recordOf, timeOf } from './ledger.ts';

const ROWS = range(1, 3).map((number) => recordOf(number));

test('a file is imported once, however often it is given', async () => {
  const { run } = newLedger();
  const file = scratchFile('merges.jsonl', jsonLines(ROWS));
  expect(await run(['record', file])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('Stored 3 records'),
  });
  expect((await run(['record', file, '--format', 'json'])).json()).toMatchObject({ added: 0, known: 3 });
});

test('every bad line is named by number, and nothing is imported', async () => {
  const { run, env } = newLedger();
  const bad = [
    { harness: null },
    { merged_at: '01/02/2027' },
    { number: 1.5 },
    { merge_commit_sha: 'main' },
    { merged_at: '2999-01-01' },
  ];
  const text = `${jsonLines(ROWS)}\n{"repo": \n${jsonLines(bad.map((fields) => recordOf(9, fields)))}`;
  const { exitCode, stderr } = await run(['record', scratchFile('merges.jsonl', text)]);
  expect(stderr.match(/line \d+: \S+ \S+ \S+/g)).toEqual([
    'line 5: it is not',
    'line 6: "harness" is missing.',
    'line 7: "merged_at" is "01/02/2027",',
    'line 8: "number" is 1.5,',
    'line 9: "merge_commit_sha" is "main",',
    'line 10: "merged_at" is in',
  ]);
  expect([exitCode, stderr.includes('Nothing was imported'), existsSync(env.HEADLOCK_LEDGER)]).toEqual([
    2,
    true,
    false,
  ]);
});

test('standard input has the limit of a file', async () => {
  const { run, env } = newLedger();
  const { exitCode, stderr } = await run(['record', '-'], { input: jsonLines(ROWS).padEnd(64 * 2 ** 20 + 1) });
  expect(stderr).toContain('Standard input is over the limit of 64 MB.');
  expect([exitCode, existsSync(env.HEADLOCK_LEDGER)]).toEqual([2, false]);
});

test('a file as people save it gives the same records', async () => {
  const { run, record } = newLedger();
  await record(ROWS);
  const typed = ROWS.map(({ number, harness: _harness, merged_at, ...rest }) => ({
    ...rest,
    Number: `#${number}`,
    HARNESS: ' Claude Code ',
    merged_at: merged_at.replace('T', ' '),
  }));
  const text = `\ufeff${jsonLines(typed).replaceAll('\n', '\r\n\r\n')}`;
  const { json } = await run(['record', scratchFile('merges.txt', text), '--format', 'json']);
  expect(json()).toMatchObject({ added: 0, known: 3 });
});

test("one merge is recorded from flags, with a file's digest as its configuration", async () => {
  const { run, trust } = newLedger();
  const flags = ['--harness', 'codex', '--model', 'gpt-5', '--session', 'a1', '--at', timeOf(7)];
  await run(['record', `${REPO}/pull/7`, ...flags, '--config-file', scratchFile('AGENTS.md', 'abc')]);
  const agent = { harness: 'codex', model: 'gpt-5', config: expect.stringMatching(/^ba7816bf/) };
  expect((await trust()).merges).toMatchObject([
    { repo: REPO, number: 7, mergedAt: timeOf(7), outcome: 'unknown', attribution: { agent, session: 'a1' } },
  ]);
});

test("a token in a clone's URL is not stored", async () => {
  const { record, run, env } = newLedger();
  await record([recordOf(1, { repo: 'https://bot:hunter2@github.com/acme/shop.git' })]);
  expect((await run(['ledger', 'export'])).stdout).toContain(`"${REPO}"`);
  expect(readFileSync(env.HEADLOCK_LEDGER, 'latin1')).not.toContain('hunter2');
});

test.each([
  [[`${REPO}/pull/7`], /Add --harness/],
  [[`${REPO}/pull/7`, '--harness', 'codex', '--commit', 'xyz'], /not a commit id/],
  [['7', '--harness', 'codex'], /not a clone/],
  [['gone.jsonl'], /Cannot read gone.jsonl/],
  [['gone.jsonl', '--model', 'opus'], /takes no option/],
])('record %j is refused', async (args, message) => {
  expect(await newLedger().run(['record', ...args])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(message),
  });
});
