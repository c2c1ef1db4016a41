import { closest, distance } from 'fastest-levenshtein';

/** The known word that `word` was probably meant to be. */
export function nearestWord(word: string, known: readonly string[]): string | null {
  if (known.length === 0 || word.length > 200) return null;
  const typed = word.toLowerCase();
  const nearest = closest(typed, known);
  return distance(typed, nearest.toLowerCase()) <= Math.max(2, word.length / 3) ? nearest : null;
}
