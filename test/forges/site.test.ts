import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readCredential } from '../../src/forges/credentials.ts';
import { openApi } from '../../src/forges/github/api.ts';
import { parseChangeUrl, parseRemote, parseRepoUrl } from '../../src/forges/urls.ts';
import { HeadlockError } from '../../src/index.ts';

const summary = ({ forge, baseUrl, repo }) => `${forge} ${baseUrl} ${repo}`;

describe('URLs', () => {
  test.each([
    ['https://github.com/acme/shop/pull/7/files?w=1#diff', 'github https://github.com acme/shop'],
    [' www.GitHub.com/acme/shop/pull/7/ ', 'github https://github.com acme/shop'],
    ['https://gitlab.com/a/b/pull/-/merge_requests/7/diffs', 'gitlab https://gitlab.com a/b/pull'],
    ['http://127.0.0.1:3000/acme/pull/pulls/7', 'gitea http://127.0.0.1:3000 acme/pull'],
    ['https://user:secret@git.example/code/acme/shop/pulls/7', 'gitea https://git.example/code acme/shop'],
  ])('%s', (url, expected) => {
    const { site, number } = parseChangeUrl(url, { GITEA_HOST: 'https://git.example/code/' });
    expect([summary(site), number]).toEqual([expected, 7]);
  });

  test.each([
    ['https://github.com/acme/shop/issues/7', /not the URL of a pull/],
    ['https://github.com/acme/shop/pull/0', /not the URL of a pull/],
    ['https://github.com/a/b/c/pull/7', /not a repository/],
    ['https://github.com/acme/a%2F..%2Fb/pull/7', /not a repository/],
    ['http://git.example/acme/shop/pulls/7', /Plain http/],
    ['http://127.0.0.1.example/acme/shop/pulls/7', /Plain http/],
    ['ftp://github.com/acme/shop/pull/7', /not a web URL/],
  ])('%s is refused', (url, message) => expect(() => parseChangeUrl(url, {})).toThrow(message));

  test.each([
    ['git@github.com:acme/shop.git', 'github https://github.com acme/shop'],
    ['acme@acme.ghe.com:acme/shop.git', 'github https://acme.ghe.com acme/shop'],
    ['git@github.com:42/shop.git', 'github https://github.com 42/shop'],
    ['https://token@github.com/acme/shop.git/', 'github https://github.com acme/shop'],
    ['ssh://git@git.example:2222/acme/shop.git', 'gitea https://git.example:8443 acme/shop'],
  ])('the remote %s', (remote, expected) =>
    expect(summary(parseRemote(remote, { GITEA_HOST: 'git.example:8443' }))).toBe(expected),
  );

  test('with no scheme, loopback is plain http, as it is in GITEA_HOST', () =>
    expect(parseChangeUrl('localhost:3000/a/b/pulls/7', {}).site.baseUrl).toBe('http://localhost:3000'));

  test('a repository on an unknown host names what to set', () =>
    expect(() => parseRepoUrl('https://git.example/a/b', {})).toThrow(/does not know which forge/));

  test('any text gives a site with a plain path, or a clear error', () => {
    const pieces = fc.constantFrom(
      'https://',
      'http://',
      'github.com',
      'localhost',
      '/',
      '/a',
      '/..',
      '/pull/7',
      '/pulls/7',
      '/-/merge_requests/7',
      '@',
      ':',
      '%2e',
      '?',
      '#',
      '\\',
      '\n',
    );
    const parses = (parse) => (text) => {
      try {
        return /^[\w.-]+(\/[\w.-]+)+$/.test(parse(text).repo) && !parse(text).repo.split('/').includes('..');
      } catch (error) {
        return error instanceof HeadlockError;
      }
    };
    for (const parse of [(text) => parseChangeUrl(text, {}).site, (text) => parseRemote(text, {})]) {
      fc.assert(fc.property(fc.string({ unit: pieces, maxLength: 8 }), parses(parse)), { seed: 3, numRuns: 5000 });
    }
  });
});

describe('a token goes only to its own host', () => {
  const ALL = {
    GH_TOKEN: 'public',
    GH_HOST: 'ghe.example',
    GH_ENTERPRISE_TOKEN: 'enterprise',
    GITLAB_HOST: 'lab.example',
    GITLAB_TOKEN: 'lab',
    GITEA_HOST: 'tea.example:3000',
    GITEA_TOKEN: ' tea\n',
  };
  const tokenFor = async (url, env) => (await readCredential(parseChangeUrl(url, env).site, env)).token;

  test.each([
    ['https://github.com/a/b/pull/1', 'public'],
    ['https://acme.ghe.com/a/b/pull/1', 'public'],
    ['https://ghe.example/a/b/pull/1', 'enterprise'],
    ['https://lab.example/a/b/-/merge_requests/1', 'lab'],
    ['https://tea.example:3000/a/b/pulls/1', 'tea'],
  ])('%s gets its own', async (url, token) => expect(await tokenFor(url, ALL)).toBe(token));

  test.each([
    'https://other.example/a/b/pull/1',
    'https://github.com.other.example/a/b/pull/1',
    'https://acme.ghe.com.other.example/a/b/pull/1',
    'https://acme.ghe.com:8443/a/b/pull/1',
    'https://acmeghe.com/a/b/pull/1',
    'https://gitlab.com/a/b/-/merge_requests/1',
    'https://tea.example/a/b/pulls/1',
    'https://ghe.example/a/b/pulls/1',
  ])('%s gets none', (url) => expect(tokenFor(url, ALL)).rejects.toThrow(/There is no token for/));

  test.each([
    [{ GITHUB_TOKEN: 'job', GITHUB_SERVER_URL: 'https://acme.ghe.com' }, 'job'],
    [{ GH_HOST: 'acme.ghe.com', GH_TOKEN: 'own' }, 'own'],
    [{ GH_HOST: 'acme.ghe.com', GH_ENTERPRISE_TOKEN: 'named' }, 'named'],
  ])('a subdomain of ghe.com under %o', async (env, token) =>
    expect(await tokenFor('https://acme.ghe.com/a/b/pull/1', env)).toBe(token),
  );

  test.each([
    ['https://github.com', 'api.github.com', '/graphql'],
    ['https://acme.ghe.com', 'api.acme.ghe.com', '/graphql'],
    ['https://ghe.example', 'ghe.example', '/api/graphql'],
  ])('the API of %s is at %s', (baseUrl, host, path) => {
    const site = { forge: 'github', baseUrl, repo: 'a/b' } as const;
    const { http, graphqlPath } = openApi({ site, env: {}, credential: { token: 't', source: 'T' } });
    expect([http.host, graphqlPath]).toEqual([host, path]);
  });

  test("another forge's URL shape on a known host names the right shape", () =>
    expect(tokenFor('https://tea.example:3000/a/b/pull/1', ALL)).rejects.toMatchObject({
      next: expect.stringMatching(/Gitea.*\/pulls\/N/),
    }));

  test("another host's GITHUB_TOKEN does not go to github.com", () =>
    expect(
      tokenFor('https://github.com/a/b/pull/1', {
        GITHUB_TOKEN: 'own',
        GITHUB_SERVER_URL: 'https://ghe.example',
        PATH: '/nowhere',
      }),
    ).rejects.toThrow(/no token/));
});
