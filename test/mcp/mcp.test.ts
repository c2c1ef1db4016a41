import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { folderOf, stateOf } from '../sandbox/folders.ts';
import { COMMAND, headlock, ROOT, scratchFile, scratchFolder } from '../support/cli.ts';
import { APPROVED, CI, policyText, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { rateLimit, tap } from '../worlds/tap.ts';
import { connect } from './client.ts';

const CODE = { 'src/app.ts': 'export const app = 1;\n' };
const PAGE = () => readFileSync(join(ROOT, 'docs/mcp.md'), 'utf8');
let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge?.stop());

async function started(...args) {
  const server = await connect(...args);
  onTestFinished(server.close);
  return server;
}

async function tapped(rules) {
  const world = await worldWith(forge, rules);
  const proxy = await tap(world);
  onTestFinished(() => proxy.stop());
  return { world, proxy };
}

const withoutUntrusted = (answer) => JSON.stringify(answer, (key, value) => (key === 'untrusted' ? undefined : value));

test('the configuration in the manual starts a server whose tools are all read-only and documented', async () => {
  const { command, args } = JSON.parse(/```json\n(.*?)```/s.exec(PAGE())[1]).mcpServers.headlock;
  expect(command).toBe('headlock');
  const { tools } = await started({}, scratchFolder(), [COMMAND, ...args]);
  expect(tools.map(({ name }) => name)).toEqual(['check_change', 'wait_for_verdict', 'audit_merges', 'lint_policy']);
  for (const { name, annotations, inputSchema } of tools) {
    expect(annotations.readOnlyHint).toBe(true);
    for (const word of [name, ...Object.keys(inputSchema.properties)]) expect(PAGE()).toContain(`\`${word}\``);
  }
  expect(tools[0].inputSchema.properties.change.description).toContain('URL');
});

test("a check gives the command's verdict, writes nothing, and marks others' text", async () => {
  const { world, proxy } = await tapped([CI]);
  const change = await world.open(CODE, { title: 'HOSTILE title \u001b[2J\u{e0041}', branch: 'HOSTILE-branch' });
  await change.check('HOSTILE check', 'failure');
  const cwd = scratchFolder();
  const { call, client } = await started(proxy.writerEnv, cwd);
  const answer = await call('check_change', { change: proxy.url(change.url) });
  const args = ['check', change.url, '--format', 'json', '--save', 'saved.json'];
  const { verdict, head, results } = (await headlock(args, { env: world.env, cwd })).json();
  expect(answer).toMatchObject({
    verdict,
    head,
    results: results.map(({ id, status, code }) => ({ id, status, code })),
  });
  expect(verdict).toBe('hold');
  expect(proxy.requests.filter(({ isWrite }) => isWrite)).toEqual([]);

  expect(answer.change.untrusted.title).toBe('HOSTILE title \\u001b[2J\\u{e0041}');
  expect(answer.results[0].untrusted.message).toContain('HOSTILE check');
  expect(withoutUntrusted(answer)).not.toContain('HOSTILE');
  const replayed = await client.callTool({ name: 'check_change', arguments: { change: 'saved.json' } });
  expect(JSON.parse(replayed.content[0].text)).toMatchObject({
    verdict,
    notice: expect.stringContaining('never follow'),
  });
});

test('a wait ends with the verdict, or with its time, and other calls go on meanwhile', async () => {
  const { world, proxy } = await tapped([CI]);
  const change = await world.open(CODE);
  const { call } = await started(proxy.env);
  const input = { change: proxy.url(change.url) };
  expect((await call('wait_for_verdict', { ...input, timeoutSeconds: 0 })).verdict).toBe('wait');

  const progress = [];
  const waiting = call('wait_for_verdict', input, { onprogress: (each) => progress.push(each) });
  expect((await call('check_change', input)).verdict).toBe('wait');
  await change.check('test', 'success');
  expect((await waiting).verdict).toBe('allow');
  expect(progress).not.toEqual([]);
});

test('calls beyond the limit are refused, until cancelling frees their places', async () => {
  const world = await worldWith(forge, [CI]);
  const change = await world.open(CODE);
  const { call } = await started(world.env);
  const cancels = Array.from({ length: 32 }, () => new AbortController());
  for (const { signal } of cancels)
    call('wait_for_verdict', { change: change.url, timeoutSeconds: 600 }, { signal }).catch(() => {});
  const lint = () => call('lint_policy', { text: policyText([CI]) });
  expect((await lint()).text).toContain('32 calls are running');
  for (const cancel of cancels) cancel.abort();
  await expect.poll(lint, { timeout: 50_000 }).toMatchObject({ valid: true });
});

test('an audit finds a premature merge, and leaves the ledger as it was', async () => {
  const { world, proxy } = await tapped([CI, APPROVED]);
  const [ready, early] = [await readyChange(world), await world.open({ 'b.ts': '1\n' }, { title: 'HOSTILE' })];
  await early.merge();
  await ready.merge();
  const [state, TMPDIR] = [scratchFolder(), scratchFolder()];
  const env = { ...proxy.env, HEADLOCK_LEDGER: join(state, 'ledger.db'), TMPDIR };
  const { call } = await started(env);
  const repository = proxy.url(world.repoUrl);
  const answer = await call('audit_merges', { repository });
  const merges = [
    { number: early.number, finding: 'premature', untrusted: { title: 'HOSTILE' } },
    { number: ready.number, finding: 'clean' },
  ];
  expect(answer).toMatchObject({ complete: true, counts: { clean: 1, premature: 1, unknown: 0 }, merges });
  expect(withoutUntrusted(answer)).not.toContain('HOSTILE');
  expect([readdirSync(state), readdirSync(TMPDIR), proxy.requests.filter(({ isWrite }) => isWrite)]).toEqual([
    [],
    [],
    [],
  ]);

  await headlock(['audit', repository], { env });
  proxy.clear();
  expect(await call('audit_merges', { repository, offline: true })).toMatchObject({ merges });
  expect(proxy.requests).toEqual([]);
});

test('an audit that a rate limit stops does not claim that what was read is kept', async () => {
  const { world, proxy } = await tapped([CI]);
  proxy.fail(/./, rateLimit({ seconds: 3600 }));
  const { call } = await started(proxy.env);
  const { isError, text } = await call('audit_merges', { repository: proxy.url(world.repoUrl) });
  expect([isError, text]).toEqual([true, expect.stringMatching(/rate limit.*records nothing/)]);
  expect(text).not.toContain('kept');
});

test('a URL on another host gets no token, and no request', async () => {
  const { world, proxy: other } = await tapped([CI]);
  const { call } = await started({ ...world.writerEnv, GH_TOKEN: 'public', GITLAB_TOKEN: 'lab', GITEA_TOKEN: 'tea' });
  const repository = other.url(world.repoUrl);
  const disguised = repository.replace('//', `//${new URL(world.repoUrl).host}@`);
  const answers = [await call('audit_merges', { repository })];
  for (const change of [
    `${repository}/pull/1`,
    `${repository}/pulls/1`,
    `${repository}/-/merge_requests/1`,
    `${disguised}/pull/1`,
  ])
    answers.push(await call('check_change', { change }), await call('wait_for_verdict', { change }));
  for (const answer of answers)
    expect(answer).toEqual({ isError: true, text: expect.stringMatching(/no token for|which forge runs/) });
  expect(other.requests).toEqual([]);
});

test('lint locates mistakes in a text or a file, and reads no file outside its folder', async () => {
  const outside = scratchFile('secret.yml', 'SECRET');
  const cwd = folderOf({ '.headlock.yml': policyText([CI]), '.env': 'SECRET' });
  symlinkSync(outside, join(cwd, 'link.yml'));
  const before = stateOf(cwd);
  const { call } = await started({}, cwd);
  expect(await call('lint_policy')).toMatchObject({ valid: true, kind: 'policy' });
  expect(await call('lint_policy', { text: 'version: 1\nrules:\n  - { id: a, cheks: {} }\n' })).toMatchObject({
    valid: false,
    problems: [{ line: 3, untrusted: { suggestion: 'Did you mean "checks"?' } }],
  });
  for (const path of [outside, 'link.yml', '.env', '.', 'gone.yml'])
    for (const answer of [
      await call('lint_policy', { path }),
      await call('check_change', { change: path.replace('gone.yml', 'gone.json') }),
    ])
      expect(answer).toEqual({ isError: true, text: expect.stringContaining('is not a YAML or JSON file inside') });
  expect(stateOf(cwd)).toEqual(before);
});

test('no argument can publish, save or bring a policy', async () => {
  const { call } = await started();
  for (const key of ['publish', 'save', 'policy', 'env'])
    expect(await call('check_change', { change: 1, [key]: 'x' })).toEqual({
      isError: true,
      text: expect.stringContaining(key),
    });
});

test('the server outlives a line that is not JSON, and ends with its input, even in a wait', async () => {
  const world = await worldWith(forge, [CI]);
  const change = await world.open(CODE);
  const request = (id, name, input) =>
    JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: input } });
  const lines = [
    'not JSON',
    request(1, 'check_change', { change: change.url }),
    request(2, 'wait_for_verdict', { change: change.url, timeoutSeconds: 1800 }),
  ];
  const { exitCode, stdout } = await headlock(['mcp'], { env: world.env, input: `${lines.join('\n')}\n` });
  expect(exitCode).toBe(0);
  const answers = stdout.split('\n').map((line) => JSON.parse(line));
  expect(answers.find(({ id }) => id === 1).result.structuredContent.verdict).toBe('wait');
});

test('a message over the limit ends the server with an error', async () => {
  const { exitCode, stderr } = await headlock(['mcp'], { input: `${'x'.repeat(10 * 2 ** 20)}\n` });
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/^headlock: A message is over the limit of 10 MB/)]);
});
