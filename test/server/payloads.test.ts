// Against the example payloads that Octokit publishes.
import examples from '@octokit/webhooks-examples';
import { expect, test } from 'vitest';
import manifest from '../../examples/serve/github-app.json' with { type: 'json' };
import { pushHints } from '../../src/forges/webhooks.ts';
import { dialect as github } from '../../src/forges/github/webhooks.ts';

const hintsOf = (name) =>
  examples.find((event) => event.name === name).examples.map((payload) => github.events.get(name).parse(payload));

test.each([...github.events.keys()])('every example of %s is understood', (name) => {
  expect(hintsOf(name).length).toBeGreaterThan(0);
});

test('the App subscribes to every event that the server reads', () => {
  const automatic = ['installation', 'installation_repositories'];
  expect([...manifest.default_events, ...automatic].toSorted()).toEqual([...github.events.keys()].toSorted());
  expect(manifest.default_permissions.contents).toBe('read');
});

test('a push is urgent unless it shows that it left the policy and CODEOWNERS alone', () => {
  const isUrgent = (fields) => pushHints({ ref: 'refs/heads/main', ...fields }, 'main')[0].urgent;
  const usual = { modified: ['src/a.ts'] };
  expect(isUrgent({ commits: [usual] })).toBe(false);
  for (const push of [
    { commits: [usual, { removed: ['.headlock.yml'] }] },
    { commits: [{ added: ['docs/CODEOWNERS'] }] },
    { commits: [usual], forced: true },
    { commits: Array(5).fill(usual) },
    { commits: [{}] },
    {},
  ])
    expect(isUrgent(push)).toBe(true);
});
