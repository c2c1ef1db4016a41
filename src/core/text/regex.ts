import type { Matcher } from './wildcard.ts';

/** Each search is linear, but one for every match would not be. */
export const MAX_MATCHES = 20;

/** Loads RE2, whose matching takes linear time, and gives a compiler of patterns that must match whole text. */
export async function loadRegex(): Promise<(pattern: string) => Matcher> {
  const { RE2JS } = await import('re2js');
  return (pattern) => {
    const compiled = RE2JS.compile(pattern);
    return (text) => compiled.matches(text);
  };
}

/** For each match in a text, what the pattern's first group captured or, where it has none, the whole match. */
export type Finder = ((text: string) => string[]) & { readonly groups: number };

/** Loads RE2, and gives a compiler of patterns to search for. `^` and `$` match at each line. */
export async function loadFinder(): Promise<(pattern: string) => Finder> {
  const { RE2JS } = await import('re2js');
  return (pattern) => {
    const compiled = RE2JS.compile(pattern, RE2JS.MULTILINE);
    const groups = compiled.groupCount();
    const find = (text: string): string[] => {
      const matcher = compiled.matcher(text);
      const found: string[] = [];
      while (found.length < MAX_MATCHES && matcher.find()) found.push(matcher.group(Math.min(groups, 1)) ?? '');
      return found;
    };
    return Object.assign(find, { groups });
  };
}
