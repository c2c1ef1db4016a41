import { FAILSAFE_SCHEMA, load, YAMLException } from 'js-yaml';
import { messageOf } from '../../../core/errors.ts';
import { type Link, nameIn } from './links.ts';

const OPENING = /^---[ \t]*\n/;
const CLOSING = /^(---|\.\.\.)[ \t]*$/m;
const RETIRED = ['superseded', 'retired', 'archived', 'deprecated', 'obsolete', 'rejected'];
/** YAML aliases let a few lines stand for millions of values. */
const MAX_VALUES = 5000;
const MAX_KILOBYTES = 128;

interface Located {
  readonly value: string;
  readonly line: number;
}

export interface Fact extends Located {
  readonly name: string;
}

export interface Source {
  readonly path: string;
  readonly sha256: string;
  readonly line: number;
}

export interface FrontMatter {
  readonly id: Located | null;
  readonly aliases: readonly string[];
  readonly isRetired: boolean;
  readonly supersedes: readonly Link[];
  readonly supersededBy: readonly Link[];
  /** Wikilinks that are the value of any other property. */
  readonly links: readonly Link[];
  /** Only the single-valued ones. */
  readonly facts: readonly Fact[];
  /** Only those that are cited by digest. */
  readonly sources: readonly Source[];
}

export class BadFrontMatter extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

type Mapping = Record<string, unknown>;
/** The line of the last of these keys or values, each looked for after the one before. */
type LineOf = (...trail: string[]) => number;

/** `text` has `\n` line endings. A note with no front matter has an empty one. */
export function splitNote(text: string): { yaml: string; body: string; bodyLine: number } {
  const opening = OPENING.exec(text);
  if (!opening) return { yaml: '', body: text, bodyLine: 1 };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new BadFrontMatter('It is never closed. End it with a --- line.', 1);
  if (closing.index > MAX_KILOBYTES * 1024) throw new BadFrontMatter(`It is over ${MAX_KILOBYTES} KB.`, 1);
  const yaml = rest.slice(0, closing.index);
  return { yaml, body: rest.slice(closing.index + closing[0].length), bodyLine: 1 + yaml.split('\n').length };
}

export function readFrontMatter(yaml: string): FrontMatter {
  const lineOf = lineFinder(yaml);
  const { id, aliases, status, supersedes, superseded_by, subject, facts, sources, ...others } = propertiesOf(yaml);
  const text = (key: string, value: unknown): string | null => {
    if (typeof value === 'object' && value !== null) throw new BadFrontMatter(`${key} must be one value.`, lineOf(key));
    return (value as string | null | undefined)?.trim() || null;
  };
  const references = (key: string, names: readonly string[]): Link[] =>
    names.map((name) => ({ kind: 'name', target: nameIn(name), line: lineOf(key, name) }));
  const idText = text('id', id);
  return {
    id: idText === null ? null : { value: idText, line: lineOf('id') },
    aliases: textsOf(aliases),
    isRetired: textsOf(status).some((word) => RETIRED.includes(word.toLowerCase())),
    supersedes: references('supersedes', textsOf(supersedes)),
    supersededBy: references('superseded', textsOf(superseded_by)),
    links: Object.entries(others)
      .flatMap(([key, value]) =>
        references(
          key,
          textsOf(value).filter((item) => /^\[\[[^[\]]+\]\]$/.test(item)),
        ),
      )
      .filter(({ target }) => target !== ''),
    facts: factsOf(facts, facts ? text('subject', subject) : null, lineOf),
    sources: sourcesOf(sources, lineOf),
  };
}

function propertiesOf(yaml: string): Mapping {
  let data: unknown;
  const refuse = (message: string, line: number): BadFrontMatter =>
    new BadFrontMatter(
      /[:-]\u00a0/.test(yaml) ? 'Replace the no-break space after : or - with a plain one.' : message,
      line,
    );
  try {
    // Every value stays text, as it was typed: 1.10 is not 1.1, and a date has no time zone.
    data = yaml === '' ? null : load(yaml, { schema: FAILSAFE_SCHEMA });
  } catch (error) {
    const [reason, line] = error instanceof YAMLException ? [error.reason, error.mark?.line] : [messageOf(error), 0];
    throw refuse(`${reason}. Put text that holds : # [ or { in quotes.`, (line ?? 0) + 2);
  }
  if (data === null || data === undefined) return {};
  if (!isMapping(data)) throw refuse('It must be lines of the form `key: value`.', 2);
  const queue: unknown[] = [data];
  for (const value of queue) {
    if (typeof value === 'object' && value !== null) for (const child of Object.values(value)) queue.push(child);
    if (queue.length > MAX_VALUES) throw new BadFrontMatter(`It holds more than ${MAX_VALUES} values.`, 2);
  }
  return withPlainKeys(data);
}

/** `Superseded-By` and `supersededBy` are `superseded_by`. */
function withPlainKeys(data: Mapping): Mapping {
  const plain = (key: string): string => key.toLowerCase().replace(/^superseded[- ]?by$/, 'superseded_by');
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [plain(key), value]));
}

function factsOf(facts: unknown, subject: string | null, lineOf: LineOf): Fact[] {
  const groups = [facts ?? {}].flat();
  if (!groups.every(isMapping)) throw new BadFrontMatter('facts must be lines of `name: value`.', lineOf('facts'));
  const walk = (group: Mapping, trail: readonly string[]): Fact[] =>
    Object.entries(group).flatMap(([key, value]) => {
      const keys = [...trail, key];
      if (isMapping(value)) return walk(value, keys);
      const name = (subject ? [subject, ...keys] : keys).join('.');
      return typeof value === 'string' ? { name, value: value.trim(), line: lineOf('facts', ...keys) } : [];
    });
  return groups.flatMap((group) => walk(group, []));
}

function sourcesOf(sources: unknown, lineOf: LineOf): Source[] {
  return [sources]
    .flat()
    .filter(isMapping)
    .map(withPlainKeys)
    .flatMap(({ path, url, sha256, digest }) => {
      const [where, cited] = [path ?? url, sha256 ?? digest];
      if (cited === undefined) return [];
      const hex = typeof cited === 'string' ? /^(?:sha256:)?([0-9a-f]{64})$/i.exec(cited)?.[1] : undefined;
      if (typeof where !== 'string' || !hex)
        throw new BadFrontMatter('A source needs a path, and a sha256 of 64 hex digits.', lineOf('sources'));
      return { path: where, sha256: hex.toLowerCase(), line: lineOf('sources', where) };
    });
}

function lineFinder(yaml: string): LineOf {
  let lines: string[] | undefined;
  return (key = '', ...inner) => {
    const all = (lines ??= yaml.toLowerCase().split('\n'));
    const keyLine = all.findIndex((line) => line.startsWith(`${key}:`));
    let found =
      keyLine >= 0
        ? keyLine
        : Math.max(
            all.findIndex((line) => line.startsWith(key)),
            0,
          );
    for (const word of inner.map((text) => text.toLowerCase())) {
      const after = (text: string): number => all.findIndex((line, index) => index >= found && line.includes(text));
      found = [after(` ${word}:`), after(word)].find((index) => index >= 0) ?? found;
    }
    return found + 2;
  };
}

/** One value or a list of them. An unquoted `[[Note]]` is a list in a list to YAML. */
function textsOf(value: unknown): string[] {
  return [value].flat(3).filter((item): item is string => typeof item === 'string' && item.trim() !== '');
}

function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
