import { InvalidDocument, type KeyPath } from '../../../core/document/problems.ts';
import { type ParsedYaml, readYaml } from '../../../core/document/yaml.ts';
import { type NoteLink, nameIn } from './links.ts';

const OPENING = /^---[ \t]*\n/;
const CLOSING = /^(---|\.\.\.)[ \t]*$/m;
const WIKILINK = /^\[\[[^[\]]+\]\]$/;
const RETIRED = ['superseded', 'retired', 'archived', 'deprecated', 'obsolete', 'rejected'];
const MAX_KILOBYTES = 128;

interface Located {
  readonly value: string;
  readonly line: number;
}

export interface Fact extends Located {
  readonly name: string;
}

export interface CitedSource {
  readonly path: string;
  readonly sha256: string;
  readonly line: number;
}

export interface FrontMatter {
  readonly id: Located | null;
  readonly aliases: readonly string[];
  readonly isRetired: boolean;
  readonly supersedes: readonly NoteLink[];
  readonly supersededBy: readonly NoteLink[];
  /** Wikilinks that are the value of any other property. */
  readonly links: readonly NoteLink[];
  /** Only the single-valued ones. */
  readonly facts: readonly Fact[];
  /** Only those that are cited by digest. */
  readonly sources: readonly CitedSource[];
}

export class BadFrontMatter extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

type Mapping = Record<string, unknown>;
/** The note's line of a key in its front matter. */
type LineOf = (path: KeyPath) => number;

/** A value, and where it is in the front matter. */
interface Property {
  readonly value: unknown;
  readonly path: KeyPath;
}

/** `text` has `\n` line endings. A note with no front matter has an empty one. */
export function splitNote(text: string): { yaml: string; body: string; bodyLine: number } {
  const opening = OPENING.exec(text);
  if (!opening) return { yaml: '', body: text, bodyLine: 1 };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new BadFrontMatter('The block is never closed. End it with a --- line.', 1);
  if (closing.index > MAX_KILOBYTES * 1024) throw new BadFrontMatter(`The block is over ${MAX_KILOBYTES} KB.`, 1);
  const yaml = rest.slice(0, closing.index);
  return { yaml, body: rest.slice(closing.index + closing[0].length), bodyLine: 1 + yaml.split('\n').length };
}

export function readFrontMatter(yaml: string): FrontMatter {
  const document = parse(yaml);
  const lineOf: LineOf = (path) => document.lineOf(path) + 1;
  const data = document.data || {};
  if (!isMapping(data)) {
    const advice = /:\u00a0/.test(yaml) ? ' Replace the no-break space after : with a plain one.' : '';
    throw new BadFrontMatter(`The block must be lines of the form \`key: value\`.${advice}`, 2);
  }
  const { id, aliases, status, supersedes, superseded_by, subject, facts, sources, ...others } = propertiesOf(data, []);
  const single = (property: Property | undefined): Located | null => {
    if (!property?.value) return null;
    const { value, path } = property;
    if (typeof value !== 'string') throw new BadFrontMatter(`${path.join('.')} must be one value.`, lineOf(path));
    return value.trim() ? { value: value.trim(), line: lineOf(path) } : null;
  };
  const texts = (property: Property | undefined): Located[] =>
    itemsOf(property).flatMap(({ value, path }) =>
      typeof value === 'string' && value.trim() ? { value, line: lineOf(path) } : [],
    );
  const linkTo = ({ value, line }: Located): NoteLink => ({ kind: 'name', target: nameIn(value), line });
  return {
    id: single(id),
    aliases: texts(aliases).map(({ value }) => value),
    isRetired: texts(status).some(({ value }) => RETIRED.includes(value.toLowerCase())),
    supersedes: texts(supersedes).map(linkTo),
    supersededBy: texts(superseded_by).map(linkTo),
    links: Object.values(others)
      .flatMap(texts)
      .filter(({ value }) => WIKILINK.test(value))
      .map(linkTo)
      .filter(({ target }) => target !== ''),
    facts: facts?.value ? factsOf(facts, single(subject)?.value, lineOf) : [],
    sources: itemsOf(sources).flatMap((source) => sourceOf(source, lineOf) ?? []),
  };
}

function parse(yaml: string): ParsedYaml {
  try {
    // Every value stays text, as it was typed: 1.10 is not 1.1, and a date has no time zone.
    return readYaml(yaml, 'front matter', MAX_KILOBYTES * 1024, 'failsafe');
  } catch (error) {
    const problem = error instanceof InvalidDocument && error.problems[0];
    throw problem ? new BadFrontMatter(`${problem.message} ${problem.suggestion}`, problem.line + 1) : error;
  }
}

/** By keys in lower case. `Superseded-By` and `supersededBy` are `superseded_by`. */
function propertiesOf(data: Mapping, path: KeyPath): Record<string, Property> {
  const plain = (key: string): string => key.toLowerCase().replace(/^superseded[- ]?by$/, 'superseded_by');
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [plain(key), { value, path: [...path, key] }]));
}

/** One value or a list of them. An unquoted `[[Note]]` is a list in a list to YAML. */
function itemsOf(property: Property | undefined): Property[] {
  if (!property) return [];
  const { value, path } = property;
  return Array.isArray(value)
    ? value.flatMap((item, index) => itemsOf({ value: item, path: [...path, index] }))
    : [property];
}

function factsOf(facts: Property, subject: string | undefined, lineOf: LineOf): Fact[] {
  const walk = ({ value, path }: Property, names: readonly string[]): Fact[] => {
    if (isMapping(value))
      return Object.entries(value).flatMap(([key, inner]) =>
        walk({ value: inner, path: [...path, key] }, [...names, key]),
      );
    return typeof value === 'string' && value
      ? [{ name: names.join('.'), value: value.trim(), line: lineOf(path) }]
      : [];
  };
  const groups = itemsOf(facts);
  if (!groups.every(({ value }) => isMapping(value)))
    throw new BadFrontMatter('facts must be lines of `name: value`.', lineOf(facts.path));
  return groups.flatMap((group) => walk(group, subject ? [subject] : []));
}

function sourceOf(source: Property, lineOf: LineOf): CitedSource | null {
  if (!isMapping(source.value)) return null;
  const { path, url, sha256, digest } = propertiesOf(source.value, source.path);
  const [where, cited] = [path?.value ? path : url, sha256 ?? digest];
  if (!cited) return null;
  const hex = typeof cited.value === 'string' ? /^(?:sha256:)?([0-9a-f]{64})$/i.exec(cited.value)?.[1] : undefined;
  if (typeof where?.value !== 'string' || !hex)
    throw new BadFrontMatter('A source needs a path, and a sha256 of 64 hex digits.', lineOf(source.path));
  return { path: where.value, sha256: hex.toLowerCase(), line: lineOf(where.path) };
}

function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
