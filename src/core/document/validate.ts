import type * as z from 'zod';
import { nearestWord } from '../text/suggest.ts';
import { type KeyProblem, formatKeyPath, type KeyPath } from './problems.ts';

export type Validated<T> = { readonly value: T } | { readonly findings: readonly KeyProblem[] };

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
};

// Compiling a parser for one use is a loss: `jitless`, here and on a forge's answers, saves a live check about 19 ms.
const PARSING = { error: explain, reportInput: true, jitless: true };

/** Checks data against a schema, and words each mismatch for the person who wrote the data. */
export function validate<T>(schema: z.ZodType<T>, data: unknown): Validated<T> {
  return validated(schema.safeParse(data, PARSING));
}

/** For a schema that loads a library on demand. */
export async function validateAsync<T>(schema: z.ZodType<T>, data: unknown): Promise<Validated<T>> {
  return validated(await schema.safeParseAsync(data, PARSING));
}

function validated<T>(parsed: z.ZodSafeParseResult<T>): Validated<T> {
  return parsed.success ? { value: parsed.data } : { findings: findingsOf(parsed.error.issues, []) };
}

/** What `findingsOf` needs to answer an unknown key. It travels as the issue's message. */
interface KeyHelp {
  readonly known: readonly string[];
  readonly misplaced?: Readonly<Record<string, string>>;
}

/** The parameters of a strict object that says, for each of these keys, where it belongs instead. */
export function withMisplaced(misplaced: KeyHelp['misplaced']): z.core.$ZodObjectParams {
  return { error: (issue) => (issue.code === 'unrecognized_keys' ? keyHelp(issue.inst, misplaced) : undefined) };
}

function keyHelp(schema: unknown, misplaced?: KeyHelp['misplaced']): string {
  return JSON.stringify({ known: Object.keys(shapeOf(schema)), misplaced } satisfies KeyHelp);
}

function shapeOf(schema: unknown): z.core.$ZodShape {
  return (schema as z.ZodObject | undefined)?.shape ?? {};
}

/** Words an issue as "what is wrong", a line break, "what to do". Only here is the schema at hand. */
function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys':
      return keyHelp(issue.inst);
    case 'invalid_type': {
      const expected = TYPE_NAMES[issue.expected] ?? issue.expected;
      if (issue.input === undefined) return `Missing\nAdd it, as ${expected}.`;
      return `Expected ${expected}, but found ${describeValue(issue.input)}\n${typeAdvice(issue)}`;
    }
    case 'invalid_value': {
      const values = issue.values.map(String);
      const found = issue.input === undefined ? 'Missing' : `Cannot be ${describeValue(issue.input)}`;
      return `${found}\n${choiceAdvice(String(issue.input), values)}`;
    }
    case 'too_big':
      return issue.origin === 'array' ? `Has over ${issue.maximum} items\nShorten the list.` : undefined;
    default:
      return undefined;
  }
}

function describeValue(value: unknown): string {
  if (value === null) return 'nothing';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'string' ? JSON.stringify(value.slice(0, 60)) : String(value as number | boolean);
}

function typeAdvice({ expected, input: found, inst }: z.core.$ZodRawIssue<z.core.$ZodIssueInvalidType>): string {
  if (expected === 'array') return 'Write it in brackets: [a, b].';
  if (expected === 'string' && found !== null && typeof found !== 'object') return 'Put it in quotes.';
  if (expected === 'object') return mappingAdvice(shapeOf(inst), found === null);
  return `Write ${TYPE_NAMES[expected] ?? expected}.`;
}

function mappingAdvice(shape: z.core.$ZodShape, isEmpty: boolean): string {
  const keys = Object.keys(shape);
  const required = keys.filter((key) => !shape[key]?._zod.optin);
  if (isEmpty)
    return `Indent its keys beneath it${required.length > 0 ? `: ${required.join(', ')}` : ', or write {} for none'}.`;
  if (required.length > 0)
    return `Write a mapping with the key${required.length > 1 ? 's' : ''} ${required.join(', ')}.`;
  return keys.length > 0 ? `Write a mapping with any of the keys ${keys.join(', ')}.` : 'Write {}.';
}

function choiceAdvice(typed: string, choices: readonly string[]): string {
  const nearest = choices.length > 1 ? nearestWord(typed, choices) : null;
  return nearest ? `Did you mean "${nearest}"?` : `Use ${choices.length > 1 ? 'one of: ' : ''}${choices.join(', ')}.`;
}

function findingsOf(issues: readonly z.core.$ZodIssue[], parent: KeyPath): KeyProblem[] {
  return issues.flatMap((issue): KeyProblem[] => {
    const path = [...parent, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      const { known, misplaced = {} } = JSON.parse(issue.message) as KeyHelp;
      const advice = new Map(Object.entries(misplaced));
      return issue.keys.map((key) => ({
        path: [...path, key],
        message: `Unknown key "${key}"${path.length > 0 ? ` in ${formatKeyPath(path)}` : ''}.`,
        suggestion: advice.get(key) ?? (known.length > 0 ? choiceAdvice(key, known) : 'Remove it.'),
      }));
    }
    if (issue.code === 'invalid_union' && issue.errors.length > 0)
      return findingsOf(likeliestBranch(issue.errors), path);
    if (issue.code === 'invalid_value' && issue.values.some((value) => String(value) === issue.input))
      return [
        { path, message: `${formatKeyPath(path)}: Cannot be in quotes.`, suggestion: `Write ${String(issue.input)}.` },
      ];
    const [wrong, suggestion = 'Correct this value.'] = issue.message.split('\n');
    return [{ path, message: `${formatKeyPath(path) || 'The document'}: ${wrong}.`, suggestion }];
  });
}

/** The branch of a union whose outer type fits is the one that the writer meant. */
function likeliestBranch(branches: readonly z.core.$ZodIssue[][]): readonly z.core.$ZodIssue[] {
  const fits = (issue: z.core.$ZodIssue): boolean => issue.path.length > 0 || issue.code !== 'invalid_type';
  return branches.find((branch) => branch.every(fits)) ?? branches[0] ?? [];
}
