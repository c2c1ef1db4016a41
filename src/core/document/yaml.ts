import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type YAMLError } from 'yaml';
import type * as z from 'zod';
import { messageOf } from '../errors.ts';
import { aliasFault } from './aliases.ts';
import { type KeyProblem, InvalidDocument, type KeyPath, type Problem } from './problems.ts';
import { validate } from './validate.ts';

/** Far above any real policy or catalog, and far below what exhausts the stack or the memory. */
const DEFAULT_MAX_CHARACTERS = 4 * 1024 * 1024;
const MAX_DEPTH = 64;
const MAX_PROBLEMS = 500;

const SYNTAX_ADVICE: Readonly<Record<string, string>> = {
  TAG_RESOLVE_FAILED: 'Put a value that starts with ! in quotes.',
  BAD_ALIAS: 'Put a value that starts with * in quotes.',
  BAD_SCALAR_START: 'Put the value in quotes.',
  TAB_AS_INDENT: 'Indent with spaces.',
  MULTIPLE_DOCS: 'Remove the extra --- line.',
};
const GENERAL_ADVICE = 'Check the indentation and brackets, and put text with [ ] { } : * or ! in quotes.';
const EMPTY: KeyProblem = {
  path: [],
  message: 'The file is empty.',
  suggestion: 'Check that it is the right file, and saved.',
};

/** A YAML or JSON file that can say where each of its values is. */
export interface YamlDocument {
  readonly data: unknown;
  /** The data, or an InvalidDocument that locates every mismatch. */
  readonly as: <T>(schema: z.ZodType<T>) => T;
  readonly reject: (findings: readonly KeyProblem[]) => never;
}

export interface ParsedYaml extends YamlDocument {
  /** The same, but every value other than true and false is the text written: 2.10 stays "2.10". */
  readonly asWritten: () => YamlDocument;
  /** The line of the deepest key of the path that exists. */
  readonly lineOf: (path: KeyPath) => number;
}

/**
 * Throws InvalidDocument on bad syntax. Warnings are fatal too: an unquoted `!docs/**` would read as "". Under the
 * schema `failsafe` every value stays text.
 */
export function readYaml(
  text: string,
  file: string,
  maxCharacters = DEFAULT_MAX_CHARACTERS,
  schema: 'core' | 'failsafe' = 'core',
): ParsedYaml {
  const lineCounter = new LineCounter();
  const problemAt = (offset: number, message: string, suggestion: string): Problem => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1), message, suggestion };
  };
  const refuse = (message: string, suggestion: string, offset = 0): never => {
    throw new InvalidDocument([problemAt(offset, message, suggestion)]);
  };
  if (text.length > maxCharacters) refuse(`The file is over the limit of ${maxCharacters / 1024} KB.`, 'Split it.');

  const options = { lineCounter, schema, prettyErrors: false, merge: true, logLevel: 'error' } as const;
  // The parser's own search for repeated keys is quadratic.
  const document = parseDocument(text, { ...options, uniqueKeys: false });
  // Editors, forges and parsers disagree on whether a lone CR ends a line, and so on where a comment ends.
  const loneReturn = text.search(/\r(?!\n)/);
  if (loneReturn >= 0)
    refuse('A line ends in a lone carriage return (CR).', 'Save the file with LF or CRLF line endings.', loneReturn);
  const generalAdvice = /[:-]\u00a0/.test(text)
    ? 'Replace the no-break space after : or - with a plain one.'
    : GENERAL_ADVICE;
  const syntaxProblem = ({ pos, message, code }: YAMLError): Problem =>
    problemAt(pos[0], `${message}.`, SYNTAX_ADVICE[code] ?? generalAdvice);
  const syntaxErrors = [...document.errors, ...document.warnings];
  const tooDeep = (): never => refuse(`The file nests deeper than ${MAX_DEPTH} levels.`, 'Flatten it.');
  if (syntaxErrors.some(({ code }) => code === 'RESOURCE_EXHAUSTION')) tooDeep();
  const fence = syntaxErrors.length > 0 ? text.search(/^\uFEFF?```/m) : -1;
  if (fence >= 0) refuse('This line is a Markdown code fence.', 'Remove the lines that start with ```.', fence);
  if (syntaxErrors.length > 0) throw new InvalidDocument(syntaxErrors.slice(0, 20).map(syntaxProblem));
  const repeated = repeatedKeyAt(document);
  if (repeated !== null) refuse('Map keys must be unique.', 'Keep one of the two keys.', repeated);
  const fault = text.includes('*') ? aliasFault(document, maxCharacters) : null;
  if (fault) refuse(fault.message, fault.suggestion, fault.offset);

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    refuse(`${messageOf(error)}.`, 'Give "<<" an alias of a mapping.', Math.max(text.indexOf('<<'), 0));
  }
  if (isDeeperThan(data, MAX_DEPTH)) tooDeep();

  const reject: YamlDocument['reject'] = (findings) => {
    const problems = findings
      .slice(0, MAX_PROBLEMS)
      .map(({ path, message, suggestion }) => problemAt(offsetOf(document, path), message, suggestion));
    throw new InvalidDocument(problems.toSorted((a, b) => a.line - b.line || a.column - b.column));
  };
  return {
    ...documentOf(data, reject),
    asWritten: () => documentOf(dataAsWritten(document), reject),
    lineOf: (path) => lineCounter.linePos(offsetOf(document, path)).line,
  };
}

/** Rewrites the document's scalars, which by now serve only to locate problems. */
function dataAsWritten(document: Document): unknown {
  visit(document, {
    Scalar(_key, scalar) {
      if (scalar.value === null || typeof scalar.value === 'number') scalar.value = scalar.source;
    },
  });
  return document.toJS({ maxAliasCount: -1 });
}

export function documentOf(data: unknown, reject: YamlDocument['reject']): YamlDocument {
  return {
    data,
    reject,
    as(schema) {
      const validated = validate(schema, data);
      if ('value' in validated) return validated.value;
      return reject(data === null ? [EMPTY] : validated.findings);
    },
  };
}

function repeatedKeyAt(document: Document): number | null {
  let offset: number | null = null;
  visit(document, {
    Map(_key, { items }) {
      const seen = new Set<string>();
      for (const { key } of items) {
        if (!isScalar(key) || typeof key.value === 'symbol') continue;
        if (seen.has(String(key.value))) offset ??= key.range?.[0] ?? 0;
        seen.add(String(key.value));
      }
    },
  });
  return offset;
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((child) => isDeeperThan(child, depth - 1));
}

/** Where the deepest existing key of the path starts. */
function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    const start: unknown = isSeq(node) && typeof key === 'number' ? node.items[key] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}
