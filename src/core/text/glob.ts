import { longestLiteral, type Matcher, matchesSteps, RUN, type PatternStep, wildcard } from './wildcard.ts';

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
  let steps: PatternStep<string>[] | undefined;
  return (name) => name.includes(literal) && matchesSteps((steps ??= stepsOf(pattern)), name.split('/'));
}

function stepsOf(pattern: string): PatternStep<string>[] {
  const segments = pattern.split('/');
  return segments.flatMap((segment, index): PatternStep<string>[] => {
    if (segment === '**') return index === segments.length - 1 ? [() => true, RUN] : [RUN];
    const matches = wildcard(segment);
    // Routes such as app/[id]/page.tsx are named with brackets.
    return [(name) => name === segment || matches(name)];
  });
}

/** Splits a list at its `!`s. */
export function splitNegated(patterns: readonly string[]): { included: string[]; excluded: string[] } {
  return {
    included: patterns.filter((pattern) => !pattern.startsWith('!')),
    excluded: patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1)),
  };
}

/** One spelling for all the names that a checkout on macOS or Windows may take for the same. */
export function foldCase(name: string): string {
  return name.normalize().toLowerCase().toUpperCase();
}

/**
 * A guard makes a rule apply, and a permission lets something through. Letter case is ignored on the side that is
 * safe: in what a guard includes, and in what a permission excludes.
 */
export type GlobRole = 'guard' | 'permission';

type Spellings = (glob: string, isLoose: boolean) => string[];

/** Matches a name that one of the globs matches and no `!glob` excludes. With no role, letter case always matters. */
export function globs(patterns: readonly string[], role?: GlobRole, spellings: Spellings = (glob) => [glob]): Matcher {
  const anyOf = (chosen: readonly string[], isLoose: boolean): Matcher => {
    const spelled = chosen.flatMap((glob) => expandBraces(glob) ?? []).flatMap((glob) => spellings(glob, isLoose));
    return isLoose ? anyGlobInAnyCase(spelled) : anyGlob(spelled);
  };
  const { included, excluded } = splitNegated(patterns);
  if (excluded.length === 0) return anyOf(included, role === 'guard');
  const isIncluded = anyOf(included.length > 0 ? included : ['**'], role === 'guard');
  const isExcluded = anyOf(excluded, role === 'permission');
  return (name) => isIncluded(name) && !isExcluded(name);
}

/**
 * Globs of paths from the repository's root. One that names a folder covers all that is in it. Read loosely, `auth/`
 * also matches `auth` itself: a submodule or symlink in its place changes all that is in it.
 */
export function pathGlobs(patterns: readonly string[], role?: GlobRole): Matcher {
  const endsInWildcard = (glob: string): boolean => /[*?][^/]*$/.test(glob);
  return globs(patterns, role, (typed, isLoose) => {
    const glob = typed.replace(/^\.?\//, '').replace(/\/$/, '/**');
    if (!endsInWildcard(glob)) return [glob, `${glob}/**`];
    const folder = glob.replace(/\/\*\*$/, '');
    return isLoose && !endsInWildcard(folder) ? [glob, folder] : [glob];
  });
}

function anyGlobInAnyCase(patterns: readonly string[]): Matcher {
  const folded = anyGlob(patterns.map(foldCase));
  // Folding can narrow a class: [!a-z] matches "A" only as it is written.
  const asWritten = anyGlob(patterns.filter((glob) => /[[?]/.test(glob)));
  return (name) => folded(foldCase(name)) || asWritten(name);
}

function anyGlob(patterns: readonly string[]): Matcher {
  let matchers: Matcher[] | undefined;
  // Most names hold none of the globs' literal text, and one search for plain alternatives rules them out.
  const literals = new Set(patterns.map((pattern) => longestLiteral(pattern).replace(/[^\w]/g, '\\$&')));
  const mayMatch = new RegExp([...literals].join('|'));
  return (name) => mayMatch.test(name) && (matchers ??= patterns.map(segmentGlob)).some((matches) => matches(name));
}

/** Matches a check's name, in which only `*` is special: names are full of brackets and slashes. */
export function starGlob(pattern: string): Matcher {
  return pattern.includes('*') ? wildcard(pattern.replace(/[?[\\]/g, '\\$&')) : (name) => name === pattern;
}
