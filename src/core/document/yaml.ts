import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type YAMLError } from 'yaml';
import type * as z from 'zod';
import { messageOf } from '../errors.ts';
import { type Finding, InvalidDocument, type KeyPath, type Problem } from './problems.ts';
import { validate } from './validate.ts';

/** Far above any real policy or catalog, and far below what exhausts the stack or the memory. */
const DEFAULT_MAX_CHARACTERS = 4 * 1024 * 1024;
const MAX_DEPTH = 64;

const SYNTAX_ADVICE: Readonly<Record<string, string>> = {
  TAG_RESOLVE_FAILED: 'Put a value that starts with ! in quotes.',
  BAD_ALIAS: 'Put a value that starts with * in quotes.',
  BAD_SCALAR_START: 'Put the value in quotes.',
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Keep one of the two keys.',
  MULTIPLE_DOCS: 'Remove the extra --- line.',
};
const GENERAL_ADVICE = 'Check the indentation and brackets, and put text with [ ] { } : * or ! in quotes.';

/** A YAML or JSON file that can say where each of its values stands. */
export interface YamlDocument {
  readonly data: unknown;
  /** The data, or an InvalidDocument that locates every mismatch. */
  readonly as: <T>(schema: z.ZodType<T>) => T;
  readonly reject: (findings: readonly Finding[]) => never;
}

/** Throws InvalidDocument on bad syntax. Warnings are fatal too: an unquoted `!docs/**` would read as "". */
export function readYaml(text: string, file: string, maxCharacters = DEFAULT_MAX_CHARACTERS): YamlDocument {
  const lineCounter = new LineCounter();
  const problemAt = (offset: number, message: string, suggestion: string): Problem => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1), message, suggestion };
  };
  const refuse = (message: string, suggestion: string): never => {
    throw new InvalidDocument([problemAt(0, message, suggestion)]);
  };
  if (text.length > maxCharacters) refuse(`The file is over the limit of ${maxCharacters / 1024} KB.`, 'Split it.');
  if (text.includes('\0')) refuse('The file is not UTF-8 text.', 'Save it as UTF-8.');

  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const syntaxProblem = ({ pos, message, code }: YAMLError): Problem =>
    problemAt(pos[0], `${message}.`, SYNTAX_ADVICE[code] ?? GENERAL_ADVICE);
  const syntaxErrors = [...document.errors, ...document.warnings];
  if (syntaxErrors.length > 0) throw new InvalidDocument(syntaxErrors.slice(0, 20).map(syntaxProblem));

  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    const message = messageOf(error);
    const alias = /: (\S+)$/.exec(message)?.[1];
    const offset = alias ? Math.max(text.indexOf(`*${alias}`), 0) : 0;
    throw new InvalidDocument([problemAt(offset, `${message}.`, SYNTAX_ADVICE.BAD_ALIAS ?? GENERAL_ADVICE)]);
  }
  if (isDeeperThan(data, MAX_DEPTH)) refuse(`The file nests deeper than ${MAX_DEPTH} levels.`, 'Flatten it.');

  const reject = (findings: readonly Finding[]): never => {
    const problems = findings.map(({ path, message, suggestion }) =>
      problemAt(offsetOf(document, path), message, suggestion),
    );
    throw new InvalidDocument(problems.toSorted((a, b) => a.line - b.line || a.column - b.column));
  };
  return {
    data,
    reject,
    as(schema) {
      const validated = validate(schema, data);
      return 'value' in validated ? validated.value : reject(validated.findings);
    },
  };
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
