import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HeadlockError } from '../../src/core/errors.ts';
import { parsePolicy } from '../../src/index.ts';
import { languageOf } from '../../src/features/evaluator/transition/languages.ts';
import { findLive, newAllowance } from '../../src/features/evaluator/transition/live-code.ts';
import { measure } from '../../src/features/evaluator/transition/measure.ts';
import { policyText } from '../support/judging.ts';

const count = async (path, source, text = 'run(x)', time = newAllowance()) =>
  (await findLive({ path, source }, [text], time))[0].length;

// In each, LIVE is code and DEAD is not.
const SOURCES = {
  'a.py': [
    'LIVE  # DEAD',
    '"""a \\""" DEAD \\"""b"""',
    "y = r'DEAD' + f'DEAD {LIVE} {y:DEAD}' + '😀'; LIVE",
    "y = '#'; LIVE",
    "y = 'a \\\nDEAD'",
  ],
  'a.js': [
    '#!/bin/node DEAD\nLIVE // DEAD',
    'if (a) / DEAD /.test(b); y = a / LIVE / 2; /* DEAD */',
    'y = `${`${`${`${"`"}`}`}`} DEAD ${LIVE}`',
    'y = <a b="DEAD">DEAD {LIVE}</a>',
    'y = /["\']/; LIVE; y = "//"; LIVE',
  ],
  'a.ts': ['type A = `DEAD${B}` | "DEAD"; const y: string = <A>LIVE; // DEAD'],
  'a.tsx': ['const y: A = <a>DEAD {LIVE}</a>'],
  'a.go': ['package a\n// DEAD\nvar y = `\nDEAD` + "\\"DEAD" + \'"\' + LIVE'],
  'a.rs': [
    '/* /* /* /* /* /* */ */ */ */ */ DEAD */\n/// DEAD\nfn a<\'b>() { r#"" DEAD"#; \'"\'; m!("DEAD", LIVE); LIVE; }',
  ],
  'A.java': ['class A { String y = """\n " DEAD""" + "DEAD" + \'"\' + LIVE; /** DEAD */ }'],
  'a.cpp': ['// a \\\nDEAD\nauto y = R"z()" DEAD)z" "DEAD"; int z = \'"\' + LIVE;'],
  'a.cs': ['#region DEAD\nclass A { string y = $"DEAD{LIVE:DEAD}" + @"""DEAD" + """DEAD""" + "DEAD"; }\n#endregion'],
  'a.rb': ['y = <<~Z\n DEAD #{LIVE}\nZ\n%w[DEAD]; %q(DEAD); /DEAD/; LIVE\n=begin\nDEAD\n=end\n__END__\nDEAD'],
  'a.php': ["DEAD <?php $y = \"DEAD\" . 'DEAD' . <<<Z\nDEAD\nZ . <<<'Z'\nDEAD\nZ; LIVE; # DEAD"],
};
const CASES = Object.entries(SOURCES).flatMap(([path, sources]) => sources.map((source) => [path, `${source}\n`]));
const spelled = (source) => source.replace(/LIVE|DEAD/g, 'run(x)');

describe('live code', () => {
  test.each(CASES)('%s: %j', async (path, source) => {
    for (const saved of [source, `\uFEFF${source.replace(/^#!.*/, '').replaceAll('\n', '\r\n')}`]) {
      const [spans] = await findLive({ path, source: saved.replace(/LIVE|DEAD/g, 'ok()') }, ['ok()'], newAllowance());
      expect(spans.map(({ start }) => start)).toEqual([...saved.matchAll(/LIVE/g)].map(({ index }) => index));
    }
  });

  test.each(Object.keys(SOURCES))("a decoy's constant parses in %s, and does not count", async (path) => {
    const start = { 'a.go': 'package a\n', 'a.php': '<?php\n' }[path] ?? '';
    expect(await count(path, `${start}${languageOf(path).inert('"run(x)"')}\n`)).toBe(0);
  });

  test.each([
    ['a is None or b', '(a  is None  # why\n   or b)', 1],
    ['a is None or b', 'a is None \\\n  or b', 1],
    ['eval(', 'literal_eval(x); éeval(x); eval (x)', 1],
    ['not a', 'nota; not ab', 0],
    ['mode == "a b"', 'mode=="a b"; mode == "ab"; \'mode == "a b"\'', 1],
    ['"--force"', 'run("--force"); \'"--force"\'', 1],
    ['a.b*', 'a.b*2; aXb*2', 1],
  ])('%j stands in %j %i times', async (text, source, times) => {
    expect(await count('a.py', source, text)).toBe(times);
  });

  test.each([
    ['a.lua', 'run(x)', 'does not know its language'],
    ['a.py', 'a = 1\nb = "run(x)\n', 'does not parse as Python, near line 2'],
    ['a.py', '# note\rrun(x)\n', 'lone CR'],
    ['a.c', '#define A "run(x)"\n', 'in a macro'],
    ['a.py', '\0r\0u\0n\0(\0x\0)', 'not UTF-8 text'],
    ['a.py', 'x'.repeat(2 ** 20 + 1), 'over the limit of 1 MB'],
  ])('%s, case %#, is not guessed at', async (path, source, why) => {
    await expect(count(path, source)).rejects.toThrow(why);
  });

  test('a file that holds none of the texts needs no parser', async () => {
    expect([await count('a.lua', 'run(y)'), await count('a.py', '"')]).toEqual([0, 0]);
  });

  test('parsing stops when its time is spent, and the next file is read afresh', async () => {
    await expect(count('a.js', 'run(x);'.repeat(5000), 'run(x)', { ms: 0 })).rejects.toThrow('too long to parse');
    expect(await count('a.js', 'run(x)')).toBe(1);
  });

  test('deep nesting exhausts no stack', async () => {
    expect(await count('a.js', `${'`${'.repeat(20_000)}run(x)${'}`'.repeat(20_000)}`)).toBe(1);
  });

  test('mangled source gives a count or a reason, never a crash', async () => {
    const scrap = fc.constantFrom(...'" \' ` \\ { } ${ #{ /* */ // # <<Z <?php ?> \n 😀 \ud800'.split(' '));
    const edits = fc.array(fc.tuple(fc.nat(200), fc.nat(3), scrap), { maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...CASES), edits, async ([path, source], changes) => {
        const mangled = changes.reduce(
          (text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut),
          source,
        );
        const answer = await count(path, spelled(mangled)).catch((error) => error);
        expect(answer instanceof HeadlockError || answer <= mangled.split(/LIVE|DEAD/).length - 1).toBe(true);
      }),
      { seed: 8, numRuns: 500 },
    );
  });
});

test('more files in scope than the limit are refused before one is read', async () => {
  const unread = () => Promise.reject(new Error('read'));
  const changed = Array.from({ length: 301 }, (_, n) => `${n}.py`);
  const sides = { changed, before: unread, after: unread, list: unread };
  await expect(measure({ add: ['a'], remove: [] }, sides)).rejects.toThrow('at most 300');
});

test.each([
  [{}, 'Needs either texts or a plan'],
  [{ add: [] }, 'Needs either texts or a plan'],
  [{ add: 'a', plan: 'p.json' }, 'Needs either texts or a plan'],
  [{ add: ' ' }, 'Cannot be empty'],
  [{ add: 'a', 'work-unit': 'u.json' }, 'goes with a plan'],
])('a policy cannot say %j', async (transition, why) => {
  await expect(parsePolicy(policyText([{ id: 'task', transition }]))).rejects.toThrow(why);
});
