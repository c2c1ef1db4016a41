import type { Matcher } from './wildcard.ts';

/** Loads RE2, whose matching takes linear time, and gives a compiler of patterns that must match whole text. */
export async function loadRegex(): Promise<(pattern: string) => Matcher> {
  const { RE2JS } = await import('re2js');
  return (pattern) => {
    const compiled = RE2JS.compile(pattern);
    return (text) => compiled.matches(text);
  };
}
