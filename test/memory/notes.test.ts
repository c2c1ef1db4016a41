import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { cyclesIn } from '../../src/features/verify/memory/cycles.ts';
import { checkInvariants } from '../../src/features/verify/memory/invariants.ts';
import { readVault } from '../../src/features/verify/memory/notes.ts';
import { checkSources } from '../../src/features/verify/memory/sources.ts';
import { folderOf } from '../sandbox/folders.ts';
import { note } from './run.ts';

function findingsIn(files) {
  const root = folderOf(files);
  const vault = readVault(root);
  const { findings, live } = checkInvariants(vault);
  const all = [...Object.values(findings).flat(), ...checkSources(root, vault.listing, live).findings];
  return all.map(({ path, line, code }) => `${path}:${line}: ${code}`);
}

const port = (value, more = '') => note(`facts:\n  port: ${value}\n${more}`);
const citing = (path, text) =>
  note(`sources:\n  - https://example.invalid\n  - path: ${path}\n    sha256: ${sha256(text)}`);

test.each([
  ['one truth value in two spellings', { 'a.md': port('true'), 'b.md': port('TRUE') }],
  ['a no-break space in a fact', { 'a.md': port('the first'), 'b.md': port('the\u00a0first') }],
  ['plain notes', { 'a.md': 'Text\n\n---\nMore', 'b.md': '', 'c.md': '---\n---\n' }],
  [
    "Obsidian's links",
    {
      'a.md': '[[b]] [[B#Part|shown]] [[d/b]] [[b.md]] [[Bee]] [[id-b]] [[#Here]] ![[pic.png|100]] [[Cafe\u0301]]',
      'table.md': '| x |\n| - |\n| [[b\\|shown]] |',
      'd/b.md': note('id: id-b\naliases: [Bee]\nrelated: "[[a]]"'),
      'img/pic.png': '',
      'Caf\u00e9.md': '',
    },
  ],
  [
    'Markdown links',
    {
      'd/a.md':
        '[1](../my%20b.md#x) [2](<../my b.md>) [3](/d) [4](https://example.invalid/x) [5](#x) [6](../../up.md) [[7]](a.md)',
      'my b.md': '',
    },
  ],
  [
    'links in code and comments',
    { 'a.md': '`[[x]]`\n```sh\n[[ -f x ]]\n```\n\n    [y](y.md)\n\n<!-- [[z]] -->\n\\[[w]]' },
  ],
  ['a superseded fact', { 'a.md': port(1, 'id: old'), 'b.md': port(2, 'supersedes: old') }],
  ['a fact superseded by wikilink', { 'a.md': port(1, 'Superseded-By: [[b]]'), 'b.md': port(2) }],
  ['a retired fact', { 'a.md': port(1, 'status: Archived'), 'b.md': port(2) }],
  ['agreeing and many-valued facts', { 'a.md': port(1), 'b.md': port('"1"'), 'c.md': port('[2, 3]') }],
  ['facts of different subjects', { 'a.md': port(1, 'subject: api'), 'b.md': port(2, 'subject: db') }],
  ['a source that matches', { 'd/a.md': citing('s.txt', 'one'), 's.txt': 'one' }],
  ['the trash', { 'a.md': '', '.trash/b.md': '[[gone]]' }],
])('finds nothing in %s', (_what, files) => {
  expect(findingsIn(files)).toEqual([]);
});

test.each([
  ['a.md:3: bad-front-matter', { 'a.md': note('id: a\ntitle: one: two') }],
  ['a.md:3: bad-front-matter', { 'a.md': note('id: a\nid: b') }],
  ['a.md:1: bad-front-matter', { 'a.md': '---\nid: a\n' }],
  ['a.md:2: bad-front-matter', { 'a.md': note('a: &a [*a]') }],
  ['a.md:2: bad-front-matter', { 'a.md': note('facts: [port is 1]') }],
  ['a.md:2: bad-front-matter', { 'a.md': note('sources: [{ path: s, sha256: abc }]') }],
  ['a.md:1: unreadable-note', { 'a.md': Buffer.from('\ufeff# Title', 'utf16le') }],
  ['b.md:3: duplicate-id', { 'a.md': note('id: one'), 'b.md': note('idea: x\nid: ONE') }],
  ['a.md:7: broken-link', { 'a.md': note('id: a', '# Title\n\nFirst line\nthen [[gone]]') }],
  ['a.md:3: broken-link', { 'a.md': '- one\n- two\n  [x](d/gone.md)' }],
  ['a.md:3: broken-link', { 'a.md': '| x |\n| - |\n| [[gone]] |' }],
  ['a.md:4: broken-link', { 'a.md': note('supersedes:\n  - b\n  - gone'), 'b.md': '' }],
  ['a.md:2: supersession-cycle', { 'a.md': note('supersedes: a') }],
  [
    'a.md:2: supersession-cycle',
    { 'a.md': note('supersedes: b\nsuperseded_by: c'), 'b.md': note('supersedes: c'), 'c.md': '' },
  ],
  ['b.md:3: contradiction', { 'a.md': port('1.1'), 'b.md': port('1.10') }],
  ['b.md:4: contradiction', { 'a.md': port(1, 'subject: api'), 'b.md': note('facts:\n  API:\n    port: 2') }],
  ['b.md:3: contradiction', { 'a.md': port(1), 'b.md': `\ufeff${port(2).replaceAll('\n', '\r\n')}` }],
  ['a.md:4: source-changed', { 'a.md': citing('s.txt', 'one'), 's.txt': 'two' }],
  ['a.md:4: source-changed', { 'a.md': citing('s.txt', 'one') }],
])('finds %s (case %#)', (finding, files) => {
  expect(findingsIn(files)).toEqual([finding]);
});

test('a node is in a cycle exactly when it can reach itself', () => {
  const nodes = ['a', 'b', 'c', 'd', 'e', 'f'];
  const targets = fc.array(fc.subarray(nodes, { maxLength: 2 }), { minLength: 6, maxLength: 6 });
  const property = fc.property(targets, (lists) => {
    const graph = new Map(nodes.map((node, index) => [node, lists[index]]));
    const reachesItself = (node) => {
      const reached = new Set(graph.get(node));
      for (const each of reached) for (const next of graph.get(each)) reached.add(next);
      return reached.has(node);
    };
    expect(cyclesIn(graph).flat().sort()).toEqual(nodes.filter(reachesItself));
  });
  fc.assert(property, { seed: 7 });
});

test('a cycle may be longer than the call stack is deep', () => {
  const graph = new Map(Array.from({ length: 50_000 }, (_, index) => [`${index}`, [`${(index + 1) % 50_000}`]]));
  expect(cyclesIn(graph).map(({ length }) => length)).toEqual([50_000]);
});

test.each(['id:\u00a0a', 'id:\u00a0a\nstatus: active'])('a no-break space after a key is named', (yaml) => {
  expect(readVault(folderOf({ 'a.md': note(yaml) })).notes[0].fault.message).toContain('no-break space');
});
