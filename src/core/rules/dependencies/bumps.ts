// Bumps are read from the bot's signed commit messages. A change's title and description can be edited by any writer.

export const SIZES = ['patch', 'minor', 'major'] as const;

export interface Bump {
  readonly label: string;
  /** Null where the versions cannot be compared. */
  readonly size: (typeof SIZES)[number] | null;
}

const DEPENDABOT_LINE =
  /^(?:Bumps|Updates) (?:\[([^\]\s]{1,214})\]\(\S{1,500}\)|`?([^\s`]{1,214})`?) from (\S{1,80}) to (\S{1,80}?)\.?$/gm;
const DEPENDABOT_NAME = /^- dependency-name: "?([^\s"]{1,214})"?$/gm;
const DEPENDABOT_TYPE = /^ {2}update-type: version-update:semver-(patch|minor|major)$/gm;
/** Renovate's `commitBodyTable`: datasource, package, from, to. */
const RENOVATE_HEADER = /^\| datasource +\| package +\| from +\| to +\|\n\|[ |-]+\|$/m;

/** Every bump that one commit message states. One that it only names, or a message that states none, has no size. */
export function bumpsIn(text: string): Bump[] {
  const message = text.replaceAll('\r\n', '\n');
  const stated = [
    ...[...message.matchAll(DEPENDABOT_LINE)].map(([, linked, bare, from, to]) => [linked ?? bare, from, to]),
    ...renovateRows(message),
  ];
  const bumps = stated.map(
    ([name, from = '', to = '']): Bump => ({ label: `${name} from ${from} to ${to}`, size: sizeOf(from, to) }),
  );
  const unstated = [...message.matchAll(DEPENDABOT_NAME)]
    .map(([, name = '']) => name)
    .filter((name) => !stated.some(([each]) => each === name));
  const declared = SIZES.filter((size) => [...message.matchAll(DEPENDABOT_TYPE)].some(([, type]) => type === size));
  return [
    ...(bumps.length + unstated.length > 0 ? bumps : [{ label: message.split('\n', 1).join(''), size: null }]),
    ...unstated.map((label) => ({ label, size: null })),
    ...declared
      .filter((size) => !bumps.some((bump) => bump.size && SIZES.indexOf(bump.size) >= SIZES.indexOf(size)))
      .map((size) => ({ label: 'an update that the bot declares', size })),
  ];
}

function renovateRows(message: string): string[][] {
  const header = RENOVATE_HEADER.exec(message);
  const [table = ''] = header ? message.slice(header.index + header[0].length + 1).split('\n\n', 1) : [];
  return table
    .split('\n')
    .filter((row) => row.startsWith('|'))
    .map((row) =>
      row
        .split('|')
        .slice(2, 5)
        .map((cell) => cell.trim()),
    );
}

/** Below 1.0, the first number that is not zero is the one that breaks. Downgrades and pre-releases have no size. */
function sizeOf(from: string, to: string): Bump['size'] {
  const [before, after] = [numbersOf(from), numbersOf(to)];
  if (!before || !after) return null;
  const place = after.findIndex((number, index) => number !== before[index]);
  if (place < 0 || (after[place] ?? 0) < (before[place] ?? 0)) return null;
  if (before.slice(0, place).every((number) => number === 0)) return 'major';
  return place === 1 ? 'minor' : 'patch';
}

function numbersOf(version: string): number[] | null {
  const numbers = /^v?(\d{1,15}(?:\.\d{1,15}){0,3})$/.exec(version)?.[1]?.split('.');
  return numbers ? [0, 1, 2, 3].map((index) => Number(numbers[index] ?? 0)) : null;
}
