// A base policy declares parameters, writes them as `$name`, and each repository binds them in `with`.
import * as z from 'zod';
import { listOf } from '../text/phrases.ts';

const Name = z.string().regex(/^[a-z][a-z0-9-]*$/, 'Not a parameter name\nUse lower-case letters, digits and "-".');
const Value = z.union([z.string(), z.number(), z.array(z.string())]);
type Value = z.infer<typeof Value>;

const Parameter = z.strictObject({
  type: z.enum(['text', 'list', 'number']),
  description: z.string().optional(),
  min: z.number().optional().describe('The lowest number, or the fewest items of a list (default 1).'),
  max: z.number().optional().describe('The highest number, or the most items of a list.'),
  'one-of': z.array(z.string()).optional().describe('The texts that may be bound.'),
  default: Value.optional(),
  optional: z.boolean().default(false).describe('If it is not bound, the keys that use it are left out.'),
});
type Parameter = z.infer<typeof Parameter>;

const SoundParameter = Parameter.superRefine((parameter, context) => {
  const mistake = parameter.default !== undefined && whyUnfit(asDeclared(parameter.default, parameter), parameter);
  if (mistake) context.addIssue({ code: 'custom', path: ['default'], message: `The default ${mistake}\nCorrect it.` });
  if (parameter.type === 'text' && (parameter.min ?? parameter.max) !== undefined)
    context.addIssue('Text has no min or max\nBound it with "one-of", or make it a number.');
  if ((parameter.min ?? -Infinity) > (parameter.max ?? Infinity))
    context.addIssue('The min is above the max\nSwap them.');
});

export const Parameters = z.record(Name, SoundParameter);
export const Bindings = z.record(Name, Value);

export type Values = ReadonlyMap<string, Value | undefined>;

/** The value of every parameter, and a sentence for each binding that is missing, unknown or out of bounds. */
export function bind(
  declared: z.infer<typeof Parameters>,
  bindings: z.infer<typeof Bindings>,
): { values: Values; mistakes: string[] } {
  const values = new Map<string, Value | undefined>();
  const mistakes = Object.keys(bindings)
    .filter((name) => !Object.hasOwn(declared, name))
    .map((name) => `It has no parameter "${name}".`);
  for (const [name, parameter] of Object.entries(declared)) {
    const typed = Object.hasOwn(bindings, name) ? bindings[name] : parameter.default;
    const value = typed === undefined ? typed : asDeclared(typed, parameter);
    const mistake = value === undefined ? !parameter.optional && 'is not bound' : whyUnfit(value, parameter);
    if (mistake) mistakes.push(`Its parameter "${name}" ${mistake}.`);
    values.set(name, value);
  }
  return { values, mistakes };
}

/** Values that let a base policy be linted on its own, before anything binds it. `text` stands in for any free text. */
export function sampleValues(declared: z.infer<typeof Parameters>, text: string): Values {
  const sample = ({ type, min, max, ...parameter }: Parameter): Value | undefined => {
    if (parameter.default !== undefined) return parameter.default;
    return type === 'number' ? (min ?? max ?? 1) : (parameter['one-of']?.[0] ?? text);
  };
  return new Map(Object.entries(declared).map(([name, parameter]) => [name, sample(parameter)]));
}

/** A list with one item may be written without brackets. */
function asDeclared(value: Value, { type }: Parameter): Value {
  return type === 'list' && typeof value === 'string' ? [value] : value;
}

function whyUnfit(
  value: Value,
  { type, min, max = Infinity, 'one-of': choices, ...parameter }: Parameter,
): string | null {
  const actual = Array.isArray(value) ? 'list' : typeof value === 'number' ? 'number' : 'text';
  if (actual !== type) return `must be ${type === 'text' ? 'text' : `a ${type}`}`;
  if (choices && ![value].flat().every((item) => choices.includes(String(item))))
    return `must be one of ${listOf(choices, 20)}`;
  // Spliced in after a base policy's own globs, "!auth/**" would exclude what the base policy guards.
  const offered = [choices, parameter.default].flat();
  if ([value].flat().some((item) => typeof item === 'string' && /^\s*!/.test(item) && !offered.includes(item)))
    return 'cannot start with "!", as that could exclude what the base policy covers';
  if (typeof value === 'string') return null;
  const [size, least, unit] = Array.isArray(value)
    ? [new Set(value.map((item) => item.trim().toLowerCase())).size, min ?? 1, ' in length']
    : [value, min ?? -Infinity, ''];
  if (size < least) return `must be at least ${least}${unit}`;
  return size > max ? `must be at most ${max}${unit}` : null;
}

/** The data with each `$name` replaced. A list inside a list is spliced in. */
export function substitute(data: unknown, values: Values): unknown {
  if (typeof data === 'string')
    return data.startsWith('$') && values.has(data.slice(1)) ? values.get(data.slice(1)) : data;
  if (typeof data !== 'object' || data === null) return data;
  if (Array.isArray(data)) {
    return data.flatMap((item: unknown) =>
      typeof item === 'string' ? (substitute(item, values) ?? []) : [substitute(item, values)],
    );
  }
  const entries = Object.entries(data).map(([key, value]) => [key, substitute(value, values)] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The paths of the `$name` values that no parameter declares. Left as text, one could name a path and guard nothing. */
export function undeclaredUses(
  data: unknown,
  values: Values,
  path: readonly PropertyKey[] = [],
): (readonly PropertyKey[])[] {
  if (typeof data === 'string') return /^\$[a-z][a-z0-9-]*$/.test(data) && !values.has(data.slice(1)) ? [path] : [];
  if (typeof data !== 'object' || data === null) return [];
  return Object.entries(data).flatMap(([key, value]) =>
    undeclaredUses(value, values, [...path, Array.isArray(data) ? Number(key) : key]),
  );
}
