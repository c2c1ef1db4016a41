import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import { RE2JS } from 're2js';
import { messageOf } from '../../errors.ts';
import type { Facts } from '../../evidence/evidence.ts';
import type { Context } from '../rule.ts';
import { RECORD_TYPES, VARIABLES, type Variable } from './variables.ts';

const LINEAR_MATCHES = 'matchesLinearly';
/** Each level multiplies the work by the length of a list. */
const MAX_LOOP_DEPTH = 2;
const LOOPS = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);

/** The library tells a record's type by its class. */
const CLASSES = Object.fromEntries(Object.keys(RECORD_TYPES).map((name) => [name, class {}]));

export interface Expression {
  readonly source: string;
  readonly variables: ReadonlyMap<string, Variable>;
  /** Whether it reads how many lines a file adds or deletes. */
  readonly countsLines: boolean;
  readonly evaluate: (facts: Facts, context: Context) => unknown;
}

/** Parses and type-checks. Throws an Error whose first line says what is wrong. */
export function compileExpression(source: string): Expression {
  const patterns = new Map<string, RE2JS>();
  const environment = new Environment({ limits: { maxAstNodes: 2000, maxDepth: 50 } });
  for (const [name, fields] of Object.entries(RECORD_TYPES))
    environment.registerType(name, { fields, ctor: CLASSES[name] });
  for (const [name, { type }] of Object.entries(VARIABLES)) environment.registerVariable(name, type);
  environment.registerFunction(`string.${LINEAR_MATCHES}(string): bool`, (text: string, pattern: string) =>
    patterns.get(pattern)?.matcher(text).find(),
  );

  const parsed = environment.parse(source);
  const variables = new Map<string, Variable>();
  walk(parsed.ast, 0, (node) => {
    const variable = node.op === 'id' && Object.hasOwn(VARIABLES, node.args) ? VARIABLES[node.args] : undefined;
    if (node.op === 'id' && variable) variables.set(node.args, variable);
    if (node.op !== 'rcall' || (node.args[0] !== 'matches' && node.args[0] !== LINEAR_MATCHES)) return;
    // The library's own `matches` backtracks: a title of 28 characters can keep it busy for seconds.
    const [pattern] = node.args[2];
    if (pattern?.op !== 'value' || typeof pattern.args !== 'string')
      throw new Error('The pattern of matches() must be written out as text');
    patterns.set(pattern.args, RE2JS.compile(pattern.args));
    node.args[0] = LINEAR_MATCHES;
  });

  const { valid, type, error } = parsed.check();
  if (!valid) throw new Error(messageOf(error).replace(LINEAR_MATCHES, 'matches'));
  if (type !== 'bool') throw new Error(`The expression gives ${type}, not true or false`);
  const evaluate: Expression['evaluate'] = (facts, context) =>
    parsed(
      Object.fromEntries([...variables].map(([name, { type, value }]) => [name, typed(value(facts, context), type)])),
    );
  return {
    source,
    variables,
    evaluate,
    countsLines: variables.has('files') && /\b(additions|deletions)\b/.test(source),
  };
}

function typed(value: unknown, type: string): unknown {
  if (Array.isArray(value)) return value.map((item) => typed(item, type.slice('list<'.length, -1)));
  const Class = CLASSES[type];
  return Class ? Object.assign(new Class(), value) : value;
}

function walk(value: unknown, loops: number, visit: (node: ASTNode) => void): void {
  if (Array.isArray(value)) for (const item of value) walk(item, loops, visit);
  if (typeof value !== 'object' || value === null || !('op' in value)) return;
  const node = value as ASTNode;
  visit(node);
  if (node.op !== 'rcall' || !LOOPS.has(node.args[0])) return walk(node.args, loops, visit);
  if (loops === MAX_LOOP_DEPTH) throw new Error(`Loops nest over ${MAX_LOOP_DEPTH} deep`);
  walk(node.args[1], loops, visit);
  walk(node.args[2], loops + 1, visit);
}
