// The audit's page in Chromium, and its AuditLog under upstream's own schemas.
import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { variedWorld } from '../audit/support.ts';
import { UPSTREAM } from '../gemara/scenes.ts';
import { scratchFile } from '../support/cli.ts';
import { startGitHub } from '../worlds/github/index.ts';

const BROWSER = '/usr/bin/chromium';

let forge;
let print;
beforeAll(async () => {
  forge = await startGitHub();
  ({ print } = await variedWorld(forge));
});
afterAll(() => forge.stop());

test.skipIf(!existsSync(UPSTREAM)).each(['30d', '1s'])('cue vet accepts the AuditLog of %s', async (since) => {
  const path = scratchFile('audit.yaml', await print('gemara', '--since', since));
  const vetted = await execa('cue', ['vet', '-c', '-d', '#AuditLog', '.', path], { cwd: UPSTREAM, reject: false });
  expect(vetted).toMatchObject({ exitCode: 0, stderr: '' });
});

test.skipIf(!existsSync(BROWSER)).each([
  ['light', 'rgb(246, 247, 249)'],
  ['dark', 'rgb(15, 18, 23)'],
])('the %s page is styled under its own content policy, and fits a phone', async (colorScheme, background) => {
  const url = pathToFileURL(scratchFile('audit.html', await print('html'))).href;
  const browser = await chromium.launch({ executablePath: BROWSER });
  try {
    const page = await browser.newPage({ colorScheme, viewport: { width: 380, height: 800 } });
    const events = [];
    page.on('console', (message) => events.push(message.text())).on('request', (request) => events.push(request.url()));
    await page.goto(url);
    const seen = await page.evaluate(
      '[getComputedStyle(document.body).backgroundColor, document.documentElement.scrollWidth]',
    );
    expect([events, seen]).toEqual([[url], [background, 380]]);
  } finally {
    await browser.close();
  }
});
