// Bumps are read from the bot's signed commit messages. Any writer can edit a pull request's title and description.
import { SIZES, type Size, sizeOf } from './versions.ts';

export interface Bump {
  readonly label: string;
  /** Null where the versions cannot be compared. */
  readonly size: Size | null;
}

interface Update {
  readonly name: string;
  readonly from: string;
  readonly to: string;
}

const DEPENDABOT_LINE =
  /^(?:Bumps|Updates) (?:\[([^\]\s]{1,214})\]\(\S{1,500}\)|`?([^\s`]{1,214})`?) from (\S{1,80}) to (\S{1,80}?)\.?$/gm;
const DEPENDABOT_SUBJECT = /\bbump (\S{1,214}) from (\S{1,80}) to (\S{1,80})(?: |$)/i;
const DEPENDABOT_NAME = /^- dependency-name: "?([^\s"]{1,214})"?$/gm;
const DEPENDABOT_TYPE = /^ {2}update-type: version-update:semver-(patch|minor|major)$/gm;
/** Renovate's `commitBodyTable`: datasource, package, from, to. */
const RENOVATE_HEADER = /^\| datasource +\| package +\| from +\| to +\|\n\|[ |-]+\|$/m;
/** How Renovate's subject names one package, as in "Update dependency left to v1.2.3". A group's has only its own name. */
const RENOVATE_SUBJECT =
  /\bupdate (?:(?:dependency|module|(?:buildkite |tflint )?plugin|rust crate|terraform|terragrunt dependency|helm (?:release|chart|values)|pre-commit hook) (\S{1,214})|(\S{1,214}) (?:action|docker tag)) to [v^~>= ]{0,5}(\d\S{0,80})/;

/** Every bump that one commit message states. One that it only names, or a message that states none, has no size. */
export function bumpsIn(text: string): Bump[] {
  const message = text.replaceAll('\r\n', '\n');
  const subject = message.split('\n', 1).join('');
  const rows = renovateRows(message);
  const stated = rows.length > 0 ? [...dependabotLines(message), ...rows] : dependabotUpdates(message, subject);
  const bumps = stated.map(({ name, from, to }) => ({
    label: `${name} from ${from} to ${to}`,
    size: sizeOf(from, to),
  }));
  const named = new Set([...message.matchAll(DEPENDABOT_NAME)].map(([, name = '']) => name));
  const unsized = [
    ...[...named].filter((name) => !stated.some((update) => update.name === name)),
    ...(rows.length > 0 && !listsAll(rows, subject) ? [`what Renovate's table may omit from "${subject}"`] : []),
    ...(stated.length + named.size === 0 ? [subject] : []),
  ];
  const declared = SIZES.filter((size) => [...message.matchAll(DEPENDABOT_TYPE)].some(([, type]) => type === size));
  return [
    ...bumps,
    ...unsized.map((label) => ({ label, size: null })),
    ...declared
      .filter((size) => !bumps.some((bump) => bump.size && SIZES.indexOf(bump.size) >= SIZES.indexOf(size)))
      .map((size) => ({ label: 'an update that the bot declares', size })),
  ];
}

/** For NuGet, only the subject has the versions. */
function dependabotUpdates(message: string, subject: string): Update[] {
  const lines = dependabotLines(message);
  const [, name, from = '', to = ''] = DEPENDABOT_SUBJECT.exec(subject) ?? [];
  return lines.length === 0 && name ? [{ name, from, to }] : lines;
}

function dependabotLines(message: string): Update[] {
  return [...message.matchAll(DEPENDABOT_LINE)].map(([, linked, bare = '', from = '', to = '']) => ({
    name: linked ?? bare,
    from,
    to,
  }));
}

function renovateRows(message: string): Update[] {
  const header = RENOVATE_HEADER.exec(message);
  const [table = ''] = header ? message.slice(header.index + header[0].length + 1).split('\n\n', 1) : [];
  return table
    .split('\n')
    .filter((row) => row.startsWith('|'))
    .map((row) => {
      const [, , name = '', from = '', to = ''] = row.split('|').map((cell) => cell.trim());
      return { name, from, to };
    });
}

/**
 * The table has no row for an update without versions, such as a digest's, and a group's subject can name a version
 * though one of its members is such an update. So only the table of a single package, with its `@types`, is whole.
 */
function listsAll(rows: readonly Update[], subject: string): boolean {
  const [, afterKind, beforeKind, target] = RENOVATE_SUBJECT.exec(subject.toLowerCase()) ?? [];
  const named = afterKind ?? beforeKind;
  if (!named || !target) return false;
  // A subject may give only the start of the version: "to v2".
  const isNamed = ({ name, to }: Update): boolean =>
    shortNameOf(name) === shortNameOf(named) && `${to.toLowerCase().replace(/^v/, '')}.`.startsWith(`${target}.`);
  return rows.some(isNamed) && rows.every((row) => isNamed(row) || row.name.startsWith('@types/'));
}

/** The table has the package's full name, and the subject may drop its registry or group. */
function shortNameOf(name: string): string {
  return name.toLowerCase().split(/[/:]/).at(-1) ?? '';
}
