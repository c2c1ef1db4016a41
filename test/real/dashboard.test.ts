// The dashboard in real Chromium. Set SCREENSHOTS to a folder to keep a picture of each page.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LOGIN, newLedger, pullEvent, serve, until, untilStatus } from '../server/running.ts';
import { headlock } from '../support/cli.ts';
import { startGitHub } from '../worlds/github/index.ts';

const POLICY = `version: 1
mode: enforce
rules:
  - id: ci
    checks: { require: [test] }
  - id: reviewed
    any:
      - approvals: { count: 1 }
      - change: { only-paths: ["docs/**"] }
grants:
  - { id: agent-code, when: { authors: ["coder[bot]"] }, method: squash, until: 2099-01-01 }
`;
const HOSTILE = `</title><script>document.title='run'</script><img src=/loaded onerror="document.title='run'">' " &amp;`;
const UNBROKEN = `\u202e\u0000${'W'.repeat(200)}`;

let github, world, server, browser, env, stale;

async function open(title, { by = 'coder[bot]', checks = { test: 'success' }, approved = true, ...options } = {}) {
  const change = await world.open({ [`src/${world.repo.pulls.length}.ts`]: '' }, { title, by, ...options });
  for (const [name, state] of Object.entries(checks)) await change.check(name, state);
  if (approved) await change.review('alice', 'approve');
  return change;
}

/** A month of merges by three agents, some of them premature. */
function seedHistory() {
  world.clock.advance(-28 * 86_400);
  for (let day = 0; day < 28; day++) {
    world.seed.merges(1 + ((day * 7) % 5), (index) => ({
      message: `Change\n\nAgent-Harness: ${['builder', 'fixer', 'upgrader'][index % 3]}`,
      ...((day + index) % 9 === 0 && { checks: { test: 'failure' } }),
      ...((day + index) % 13 === 1 && { approvers: [] }),
    }));
    world.clock.advance(86_000);
  }
}

beforeAll(async () => {
  github = await startGitHub();
  world = await github.world({ name: 'payments' });
  world.clock.advance(-29 * 86_400);
  await world.commit({ '.headlock.yml': POLICY });
  world.clock.advance(29 * 86_400);
  seedHistory();
  env = { ...world.writerEnv, HEADLOCK_LEDGER: newLedger() };
  await headlock(['audit', world.repoUrl], { env });
  world.clock.set(Date.now() - 600_000);
  await open('Retry failed refunds with a back-off', { checks: { test: 'failure', lint: 'success' } });
  stale = await open('Round currency amounts half to even');
  await stale.push({ 'src/late.ts': '' }, { by: 'coder[bot]' });
  for (const state of ['failure', 'success']) await stale.check('test', state);
  await open('Move invoices to the new storage client', { checks: { test: 'running' } });
  await open('Drop the unused settlement table', { by: 'bob' });
  await open('Fix the time zone of daily reports');
  server = await serve(env, [world.repoUrl]);
  await server.idle();
  browser = await chromium.launch({ executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim() });
});

afterAll(async () => {
  await browser?.close();
  await server?.stop();
  await github.stop();
});

/** Opens a link as a person would: the login comes first, and then the page that was asked for. */
async function visit(url, options = {}) {
  const page = await browser.newPage(options);
  await page.goto(url);
  await page.getByLabel('Login token').fill(LOGIN);
  await page.getByRole('button', { name: 'Log in' }).click();
  await page.getByRole('link', { name: 'Merges', exact: true }).waitFor();
  return page;
}

const overflowOf = (page) => page.evaluate('document.documentElement.scrollWidth - innerWidth');
const textOf = (page, title) =>
  page.locator('section', { has: page.getByRole('heading', { name: title }) }).innerText();

test("a status's link leads to the result tree, the evidence and the history", async () => {
  const page = await visit((await untilStatus(stale, 'pending')).targetUrl);
  expect(await page.locator('h1').innerText()).toBe('Round currency amounts half to even');
  expect(await textOf(page, 'Rules')).toMatch(/One of these must pass[^]*pending[^]*failed/);
  expect(await textOf(page, 'Evidence used')).toMatch(/success\s+check test/);
  expect(await textOf(page, 'Evidence discarded')).toMatch(/alice\s+It is for \w{7}, but the head is[^]*a later run/);
  expect(await textOf(page, 'History')).toContain(stale.head.slice(0, 7));
});

test('a receipt that is downloaded verifies', async () => {
  const page = await visit(`${server.url}/merges`);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText(/^Receipt \d+/).click()]);
  const { publicKey } = server.log.find(({ msg }) => msg === 'listening');
  const verified = await headlock(['receipt', 'verify', await download.path(), '--key', publicKey]);
  expect(verified.stdout).toContain('VERIFIED');
});

test.each([
  [1100, 'light'],
  [375, 'dark'],
])('every page fits %i pixels in the %s scheme', async (width, colorScheme) => {
  const page = await visit(server.url, { viewport: { width, height: 600 }, colorScheme });
  const pages = {
    changes: ['/', '.rows li', 4],
    change: [`/changes/github/acme/payments/${stale.number}`, '.tree .depth-1', 2],
    merges: ['/merges', '.rows li', 1],
    audit: ['/audit', '.timeline svg', 1],
    agents: ['/agents', 'circle.mean', 3],
  };
  for (const [name, [path, selector, count]] of Object.entries(pages)) {
    await page.goto(server.url + path);
    const picture = join(process.env.SCREENSHOTS ?? '', `${name}-${width}-${colorScheme}.png`);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: picture, fullPage: true });
    expect([name, await page.locator(selector).count(), await overflowOf(page)]).toEqual([name, count, 0]);
  }
  const background = await page.evaluate('getComputedStyle(document.body).backgroundColor');
  expect(Number(/\d+/.exec(background)[0]) < 128).toBe(colorScheme === 'dark');
});

test("others' text stays text", async () => {
  const held = await open(HOSTILE + UNBROKEN, { checks: { test: 'success', [HOSTILE + UNBROKEN]: 'failure' } });
  const merged = await open(HOSTILE);
  for (const change of [held, merged]) await server.deliver(world.repoUrl, ...pullEvent(change));
  await until('the merge', async () => (await merged.state()) === 'merged');
  await server.idle();
  const page = await visit(server.url, { viewport: { width: 375, height: 600 } });
  const requested = new Set();
  page.on('request', (request) => requested.add(request.resourceType()));
  for (const path of [
    '/',
    '/merges',
    ...[held, merged].map(({ number }) => `/changes/github/acme/payments/${number}`),
  ]) {
    await page.goto(server.url + path);
    const text = await page.locator('main').innerText();
    expect(text).toContain(HOSTILE);
    expect(text).not.toContain('\u202e');
    expect([await page.locator('script, img').count(), await overflowOf(page)]).toEqual([0, 0]);
  }
  expect([...requested]).toEqual(['document', 'stylesheet']);
  // Were some markup to get through, the content policy would still keep it from running.
  await expect(page.addScriptTag({ content: "document.title = 'run'" })).rejects.toThrow(/Content Security Policy/);
});
