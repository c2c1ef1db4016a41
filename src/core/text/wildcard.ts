// The one wildcard matcher. It never takes more than pattern length times text length, whatever the pattern.

/** Matches any run of items, even an empty one. */
export const RUN = Symbol('run');

export type PatternStep<Item> = typeof RUN | ((item: Item) => boolean);

/** After a mismatch only the latest RUN needs to grow, so nothing is ever tried twice. */
export function matchesSteps<Item>(steps: readonly PatternStep<Item>[], items: readonly Item[]): boolean {
  let stepIndex = 0;
  let itemIndex = 0;
  let afterRun = -1;
  let runEnd = 0;
  while (itemIndex < items.length) {
    const step = steps[stepIndex];
    if (step === RUN) {
      afterRun = ++stepIndex;
      runEnd = itemIndex;
    } else if (step?.(items[itemIndex] as Item)) {
      stepIndex++;
      itemIndex++;
    } else if (afterRun < 0) {
      return false;
    } else {
      stepIndex = afterRun;
      itemIndex = ++runEnd;
    }
  }
  while (steps[stepIndex] === RUN) stepIndex++;
  return stepIndex === steps.length;
}

export type Matcher = (text: string) => boolean;

/** An escaped character, a `[class]`, or any one character. */
const TOKEN = /\\.|\[[!^]?[^\]]{1,64}\]|./gsu;
const SPECIAL = /[*?[\\]/;

/** Matches whole text against `*`, `?`, `[a-z]`, `[!a-z]` and `\` escapes. */
export function wildcard(pattern: string): Matcher {
  if (!SPECIAL.test(pattern)) return (text) => text === pattern;
  const steps = (pattern.match(TOKEN) ?? []).map(stepOf);
  return (text) => matchesSteps(steps, Array.from(text));
}

/** The longest text that every match of the pattern contains. */
export function longestLiteral(pattern: string): string {
  const tokens = (pattern.match(TOKEN) ?? []).map((token) => (SPECIAL.test(token) ? '/' : token));
  return tokens
    .join('')
    .split('/')
    .reduce((longest, run) => (run.length > longest.length ? run : longest));
}

function stepOf(token: string): PatternStep<string> {
  if (token === '*') return RUN;
  if (token === '?') return () => true;
  if (token.startsWith('[') && token.length > 1) return characterClass(token.slice(1, -1));
  const literal = token.length > 1 && token.startsWith('\\') ? token.slice(1) : token;
  return (character) => character === literal;
}

function characterClass(body: string): Matcher {
  const negated = /^[!^]./s.test(body);
  const ranges = [...body.slice(negated ? 1 : 0).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) => negated !== ranges.some(([, low = '', high = low]) => character >= low && character <= high);
}
