import { expect, test } from 'vitest';
import { lintText } from '../../src/gate/policy/lint.ts';
import { headlock, scratchFile } from '../support/cli.ts';

const withRule = (rule) => `version: 1\nrules:\n  - id: a\n    ${rule}\n`;
const problemsIn = async (text) =>
  (await lintText(text, 'p.yml')).problems.map(
    ({ line, column, message, suggestion }) => `${line}:${column} ${message} ${suggestion}`,
  );

test('every mistake is reported with its place and a suggestion', async () => {
  const path = scratchFile(
    'p.yml',
    'version: 1\nmode: enforced\nrules:\n  - id: ci\n    checks: { requires: [test] }\n  - id: two\n    any:\n      - approvals: { count: two }\ngrants:\n  - { id: g, until: 30.06.2027 }\n',
  );
  const { exitCode, stdout } = await headlock(['policy', 'lint', path]);
  expect(stdout.replaceAll(path, 'p.yml').split('\n')).toEqual([
    'p.yml:2:1: mode: Cannot be "enforced". Did you mean "enforce"?',
    'p.yml:5:15: Unknown key "requires" in rules[0].checks. Did you mean "require"?',
    'p.yml:8:22: rules[1].any[0].approvals.count: Expected a number, but found "two". Write a number.',
    'p.yml:10:14: grants[0].until: Not a date. Write it as year-month-day, such as 2027-06-30.',
  ]);
  expect(exitCode).toBe(2);
});

test.each(
  [
    ['version: 1\nrules: []\n', /^2:1 The policy has no rules/],
    ['version: 2\nrules: [{ id: a, checks: {} }]\n', /^1:1 version: Cannot be 2/],
    [withRule('when: { paths: a }'), /^3:5 .*Requires nothing/],
    [withRule('checks:'), /^4:5 .*write \{\}/],
    [withRule('checks: {}\n    threads: {}'), /more than one requirement/],
    [withRule('any: []'), /empty list/],
    [withRule('any: [{ when: { fork: true }, checks: {} }]'), /Unknown key "when".*"change"/],
    [withRule('paths: [docs]'), /Unknown key "paths".*under "when"/],
    [withRule('when: { base: [refs/heads/main] }\n    checks: {}'), /Leave out refs\/heads/],
    [withRule('checks: [test]'), /found a list.*require, ignore/],
    [withRule('review: greptile'), /found "greptile".*the key by\./],
    [withRule('when: { paths: "^auth/.*" }\n    checks: {}'), /regular expression/],
    [withRule("change: { paths: '.*\\.sql' }"), /regular expression/],
    [withRule('change: { base: "release-.*$" }'), /regular expression/],
    [withRule('change: {}'), /Names no condition/],
    [withRule('change: { paths: [] }'), /empty list/],
    [withRule('change: { paths: [!docs/** ] }'), /^4:23 .*starts with ! in quotes/],
    [withRule('change: { paths: [**/a.md] }'), /^4:\d+ .*in quotes/],
    [withRule('change: { paths: ["auth\\\\**"] }'), /backslash/],
    [withRule('change: { paths: ["**.md"] }'), /stand alone/],
    [withRule('change: { paths: "a/*, b/*" }'), /several globs/],
    [withRule('change: { paths: ["@(a|b)"] }'), /Extended globs/],
    [withRule('when: { paths: “auth/” }\n    checks: {}'), /curly quote/],
    [withRule(`change: { paths: "${'{a,b}'.repeat(8)}/${'x'.repeat(200)}" }`), /too many alternatives/],
    [withRule(`any: [${'{ checks: {} },'.repeat(1001)}]`), /Has over 1000 items/],
    [withRule(`any: ${'['.repeat(20_000)}${']'.repeat(20_000)}`), /nests deeper than 64/],
    ['version:\u00a01\nrules: []\n', /no-break space/],
    [withRule('change: { fork: no }'), /true or false/],
    [withRule('change: { authors: "alice, bob" }'), /Not a login/],
    [withRule('checks: { require: [3.10] }'), /^4:25 .*in quotes/],
    [withRule('approvals: { count: 0 }'), /prove nothing/],
    [withRule('review: { by: greptil, min-score: 5 }'), /Does not apply to "greptil"/],
    [`${withRule('checks: {}')}  - { id: a, threads: {} }\n`, /^5:7 .*used twice/],
    [`${withRule('checks: {}')}rules: []\n`, /^5:1 .*unique/],
    [`${withRule('checks: {}')}grants: [{ id: g }]\n`, /until: Missing/],
    [`${withRule('checks: {}')}waivers: [{ id: w, label: x, rules: [b], by: [bob], for: 1h }]\n`, /no rule "b"/],
    [withRule('checks: {}').replaceAll('  - ', '\t- '), /Indent with spaces/],
    [withRule(`${'any: [{ '.repeat(5000)}checks: {}${' }]'.repeat(5000)}`), /./],
    [`${withRule('checks: {}')}# ${'x'.repeat(300_000)}`, /over the limit of 256 KB/],
  ].map(([text, problem]) => ({ shown: text.slice(17, 100), text, problem })),
)('$shown is refused', async ({ text, problem }) => {
  expect((await problemsIn(text))[0]).toMatch(problem);
});

test('a floor with no pin is told how to get one', async () => {
  expect(await problemsIn('version: 1\nextends: [{ repo: a/b, path: c.yml }]\n')).toContainEqual(
    expect.stringMatching(/^2:11 .*headlock policy pin/),
  );
});

test('a file with a byte-order mark, CRLF, comments and anchors is valid, as is JSON', async () => {
  const text =
    '\uFEFF---\nversion: 1 # one\n\nrules:\n  - &ci { id: a, checks: {} }\n  - { <<: *ci, id: b }\n'.replaceAll(
      '\n',
      '\r\n',
    );
  expect(await problemsIn(text)).toEqual([]);
  expect(await problemsIn('{"version":1,"rules":[{"id":"a","checks":{}}]}')).toEqual([]);
});
