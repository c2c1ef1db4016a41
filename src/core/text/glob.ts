import { longestLiteral, type Matcher, matchesSteps, RUN, type Step, wildcard } from './wildcard.ts';

const MAX_ALTERNATIVES = 256;
const INNERMOST_BRACES = /(?<!\\)\{([^{}]*,[^{}]*)\}/;

/** `a.{js,ts}` as `a.js` and `a.ts`. Null past the limit. */
export function expandBraces(pattern: string): string[] | null {
  const done = new Set<string>();
  const todo = [pattern];
  for (let steps = 0, next = todo.pop(); next !== undefined; next = todo.pop()) {
    if (++steps > 4 * MAX_ALTERNATIVES || done.size > MAX_ALTERNATIVES) return null;
    const braces = INNERMOST_BRACES.exec(next);
    if (!braces) done.add(next);
    else {
      const [before, after] = [next.slice(0, braces.index), next.slice(braces.index + braces[0].length)];
      todo.push(...(braces[1] ?? '').split(',').map((choice) => before + choice + after));
    }
  }
  return done.size > MAX_ALTERNATIVES ? null : [...done];
}

/** Matches a `/`-separated name. `*` stays inside one segment, `**` spans any number, and dotfiles match. */
export function segmentGlob(pattern: string): Matcher {
  const literal = longestLiteral(pattern);
  let steps: Step<string>[] | undefined;
  return (name) => name.includes(literal) && matchesSteps((steps ??= stepsOf(pattern)), name.split('/'));
}

function stepsOf(pattern: string): Step<string>[] {
  const segments = pattern.split('/');
  return segments.flatMap((segment, index): Step<string>[] => {
    if (segment === '**') return index === segments.length - 1 ? [() => true, RUN] : [RUN];
    const matches = wildcard(segment);
    // Routes such as app/[id]/page.tsx are named with brackets.
    return [(name) => name === segment || matches(name)];
  });
}

/** Matches a name that one of the globs matches and no `!glob` excludes. */
export function globs(patterns: readonly string[], spellings = (glob: string): string[] => [glob]): Matcher {
  const anyOf = (chosen: readonly string[]): Matcher =>
    anyGlob(chosen.flatMap((glob) => expandBraces(glob) ?? []).flatMap(spellings));
  const exclusions = patterns.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  if (exclusions.length === 0) return anyOf(patterns);
  const inclusions = patterns.filter((glob) => !glob.startsWith('!'));
  const [included, excluded] = [anyOf(inclusions.length > 0 ? inclusions : ['**']), anyOf(exclusions)];
  return (name) => included(name) && !excluded(name);
}

/** Globs of paths from the repository's root. One that names a folder covers all that is in it. */
export function pathGlobs(patterns: readonly string[]): Matcher {
  return globs(patterns, (typed) => {
    const glob = typed.replace(/^\.?\//, '');
    if (glob.endsWith('/')) return [`${glob}**`];
    return /[*?][^/]*$/.test(glob) ? [glob] : [glob, `${glob}/**`];
  });
}

/** As `pathGlobs`, with each folder that they name: a submodule or symlink in its place changes all that is in it. */
export function guardGlobs(patterns: readonly string[]): Matcher {
  const folders = patterns
    .flatMap((glob) => expandBraces(glob) ?? [])
    .map((glob) => glob.replace(/\/(\*\*)?$/, ''))
    .filter((folder) => !folder.startsWith('!') && !/[*?][^/]*$/.test(folder));
  return pathGlobs([...patterns, ...folders]);
}

function anyGlob(patterns: readonly string[]): Matcher {
  const matchers = patterns.map(segmentGlob);
  // Most names hold none of the globs' literal text, and one search for plain alternatives rules them out.
  const literals = new Set(patterns.map((pattern) => longestLiteral(pattern).replace(/[^\w]/g, '\\$&')));
  const mayMatch = new RegExp([...literals].join('|'));
  return (name) => mayMatch.test(name) && matchers.some((matches) => matches(name));
}

/** Matches a check's name, in which only `*` is special: names are full of brackets and slashes. */
export function starGlob(pattern: string): Matcher {
  return pattern.includes('*') ? wildcard(pattern.replace(/[?[\\]/g, '\\$&')) : (name) => name === pattern;
}
