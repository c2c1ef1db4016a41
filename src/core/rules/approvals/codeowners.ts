import type { Capabilities } from '../../evidence/capabilities.ts';
import { segmentGlob } from '../../text/glob.ts';
import type { Matcher } from '../../text/wildcard.ts';

type Dialect = Capabilities['codeowners']['dialect'];

/** Some of `owners` must approve: `count` of them. */
export interface Ownership {
  readonly owners: readonly string[];
  readonly count: number;
}

/** Every ownership that a path has. */
export type OwnersOf = (path: string) => Ownership[];

/** Compiles one of Go's regular expressions, in which Gitea's CODEOWNERS is written. Throws on a bad one. */
export type CompileRegex = (pattern: string) => Matcher;

interface Entry extends Ownership {
  readonly matches: Matcher;
  readonly excludes?: boolean;
}

/** GitLab takes any line that starts with a name in brackets for a section, whatever follows. */
const SECTION = /^(\^?)\[([^\]]*)\](?:\[([^\]]*)\])?(.*)$/;

const PARSERS: Readonly<Record<Dialect, (lines: readonly string[], compileRegex: CompileRegex) => OwnersOf>> = {
  'last-match': lastMatchOwners,
  sections: sectionOwners,
  regex: regexOwners,
};

/** Reads CODEOWNERS in the forge's own dialect. Throws where a line cannot be understood. */
export function parseCodeowners(text: string, dialect: Dialect, compileRegex: CompileRegex): OwnersOf {
  // Read as it is, such a file would own nothing, and anyone's approval would do.
  if (/\0|\r(?![\r\n]|$)/.test(text)) throw new Error('save it as UTF-8, with LF or CRLF line endings');
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  return PARSERS[dialect](lines, compileRegex);
}

/** Every account and team that the file names, so that a collector can look them up. */
export function ownersNamedIn(text: string): string[] {
  return [...new Set(text.toLowerCase().match(/(?<=[\s\]])@[\w.-]+(\/[\w.-]+)*/g))];
}

function wordsOf(line: string): string[] {
  const words: string[] = line.match(/(\\.|[^\s\\])+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith('#'));
  return comment < 0 ? words : words.slice(0, comment);
}

/** The last matching line wins. Patterns are gitignore's, without negation and character classes. */
function lastMatchOwners(lines: readonly string[]): OwnersOf {
  const entries = lines.map((line): Entry => {
    const [pattern = '', ...owners] = wordsOf(line);
    const name = pattern.replace(/(?<!\\)\[/g, '\\[').replace(/\/$/, '');
    const glob = name.includes('/') ? name.replace(/^\//, '') : `**/${name || '*'}`;
    // `docs/*` owns the files in docs, not those further down.
    const forms = pattern.endsWith('/') ? [`${glob}/**`] : pattern.endsWith('/*') ? [glob] : [glob, `${glob}/**`];
    const matchers = forms.map(segmentGlob);
    return { owners, count: 1, matches: (path) => matchers.some((matches) => matches(path)) };
  });
  return (path) => lastMatch(entries, path);
}

/** Each section has its own last matching line, default owners and count. `^[Section]` is optional. */
function sectionOwners(lines: readonly string[]): OwnersOf {
  const sections = new Map<string, Entry[]>();
  let section = { name: '', optional: false, count: 1, owners: [] as string[] };
  for (const line of lines) {
    const header = SECTION.exec(line);
    if (header) {
      const [, optional, name = '', count, owners = ''] = header;
      section = {
        name: name.toLowerCase(),
        optional: optional === '^',
        count: Math.max(Number(count) || 1, 1),
        owners: wordsOf(owners),
      };
    } else if (!section.optional) {
      const [pattern = '', ...owners] = wordsOf(line);
      const name = pattern.replace(/^!/, '').replace(/\/$/, '/**');
      const matches = segmentGlob(name.startsWith('/') ? name.slice(1) : `**/${name}`);
      const entries = sections.get(section.name) ?? [];
      entries.push({
        matches,
        owners: owners.length > 0 ? owners : section.owners,
        count: section.count,
        excludes: pattern.startsWith('!'),
      });
      sections.set(section.name, entries);
    }
  }
  const isExcluded = (entries: readonly Entry[], path: string): boolean =>
    entries.some((entry) => entry.excludes && entry.matches(path));
  return (path) =>
    [...sections.values()].flatMap((entries) => (isExcluded(entries, path) ? [] : lastMatch(entries, path)));
}

/** Every matching line adds its owners. Patterns are regular expressions, and `!` inverts one. */
function regexOwners(lines: readonly string[], compileRegex: CompileRegex): OwnersOf {
  const entries = lines.map((line): Entry => {
    const [pattern = '', ...owners] = wordsOf(line).map((word) => word.replace(/\\(.)/g, '$1'));
    if (/^!?\/.*\/$/.test(pattern))
      throw new Error(`${pattern} matches no file, as patterns here are regular expressions`);
    const source = pattern.replace(/^!?\/?/, '');
    // Gitea puts ^ and $ around the pattern with no brackets, so `a|b` is all that starts with a or ends with b.
    const matches = compileRegex(source.includes('|') ? `(?s).*(?:^${source}$).*` : `(?s)${source}`);
    return { owners, count: 1, matches: (path) => matches(path) !== pattern.startsWith('!') };
  });
  return (path) => {
    const owners = [...new Set(entries.flatMap((entry) => (entry.matches(path) ? entry.owners : [])))];
    return owners.length > 0 ? [{ owners, count: 1 }] : [];
  };
}

function lastMatch(entries: readonly Entry[], path: string): Ownership[] {
  const entry = entries.findLast((candidate) => candidate.matches(path));
  return entry && entry.owners.length > 0 ? [entry] : [];
}
