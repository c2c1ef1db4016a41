export const SIZES = ['patch', 'minor', 'major'] as const;

export type Size = (typeof SIZES)[number];

/** Up to four numbers, then perhaps a flavour such as `-jre`, `+incompatible` or `.Final`. */
const VERSION = /^v?(\d{1,15}(?:\.\d{1,15}){0,3})((?:[-+]|\.(?=[a-z]))[\w.+-]{1,60})?$/i;
const PRE_RELEASE =
  /(?<![a-z])(?:alpha|beta|rc|cr|pre|preview|dev|snapshot|canary|next|nightly|experimental|ea|[abm](?=\d))(?![a-z])|^-[\d.]+$/i;

/**
 * Below 1.0, the first number that is not zero is the one that breaks. A downgrade, a pre-release and a change of
 * flavour have no size.
 */
export function sizeOf(from: string, to: string): Size | null {
  const [before, after] = [parseVersion(from), parseVersion(to)];
  if (!before || !after || before.suffix !== after.suffix || PRE_RELEASE.test(after.suffix)) return null;
  const place = after.numbers.findIndex((number, index) => number !== before.numbers[index]);
  if (place < 0 || (after.numbers[place] ?? 0) < (before.numbers[place] ?? 0)) return null;
  if (before.numbers.slice(0, place).every((number) => number === 0)) return 'major';
  return place === 1 ? 'minor' : 'patch';
}

function parseVersion(version: string): { numbers: number[]; suffix: string } | null {
  const [, digits, suffix = ''] = VERSION.exec(version) ?? [];
  const numbers = digits?.split('.');
  return numbers ? { numbers: [0, 1, 2, 3].map((index) => Number(numbers[index] ?? 0)), suffix } : null;
}
