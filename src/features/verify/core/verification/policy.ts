import * as z from 'zod';
import { readYaml } from '../../../../core/document/yaml.ts';
import { Duration } from '../../../../core/time.ts';
import { DIMENSIONS, type Dimension, PROFILES, REQUIRED_BY_PROFILE } from './dimensions.ts';

const PLACEHOLDERS = ['snapshot', 'base', 'trust', 'witness', 'key-pins'] as const;
export type Placeholders = Readonly<Record<(typeof PLACEHOLDERS)[number], string>>;

// `${name}` belongs to a shell script that is passed as an argument.
const PLACEHOLDER = /(?<!\$)\{([a-zA-Z-]+)\}/g;
const MAX_STEPS = 32;
const MAX_NAMES = 200;
const MAX_OUTPUT_BYTES = 256 * 1024 ** 2;
const MAX_TIME_MS = 24 * 3600e3;

const Name = z.string().regex(/^[\w./-]{1,80}$/, 'Expected a short name\nUse up to 80 letters, digits and _ . / -.');

const Argument = z
  .string()
  .refine(
    (text) => [...text.matchAll(PLACEHOLDER)].every(([, name]) => PLACEHOLDERS.some((known) => known === name)),
    `Unknown placeholder\nUse one of: ${PLACEHOLDERS.map((name) => `{${name}}`).join(', ')}.`,
  )
  .refine((text) => !text.includes('\0'), 'Holds a NUL character\nRemove it.');

const VerifyStep = z.strictObject({
  /** Makes the step an invariant that the policy can require. */
  id: Name.optional(),
  args: z.array(Argument),
  output: z.enum(['exit-code', 'sarif', 'json']),
  /** What an exit code or a SARIF log speaks of. The JSON form names its own dimensions. */
  dimension: z.enum(DIMENSIONS).default('deterministic'),
});
export type VerifyStep = z.infer<typeof VerifyStep>;

const Folder = z
  .string()
  .refine(
    (path) => /^[^/\0][^\0]*$/.test(path) && !path.split('/').some((name) => /^\.(\.|git)$/i.test(name)),
    'Expected a folder inside base and head\nWrite a relative path with no "..".',
  );

const Count = z.int().positive('Expected a number above zero');

const VerifyPolicy = z.strictObject({
  version: z.literal(1, 'This Headlock reads only version 1\nWrite `version: 1`, or use a newer Headlock.'),
  profile: z.enum(PROFILES),
  path: Folder.default('.'),
  history: Count.max(1_000_000).default(1),
  steps: z.array(VerifyStep).min(1, 'Expected at least one step\nAdd one.').max(MAX_STEPS),
  require: z
    .strictObject({
      dimensions: z.array(z.enum(DIMENSIONS)).default([]),
      invariants: z.array(Name).max(MAX_NAMES).default([]),
    })
    .prefault({}),
  codes: z.array(Name).max(MAX_NAMES).default([]),
  limits: z
    .strictObject({
      files: Count.optional(),
      bytes: Count.optional(),
      depth: Count.max(1000).optional(),
      time: Duration.refine((ms) => ms > 0 && ms <= MAX_TIME_MS, 'Expected more than 0s, up to 24h').optional(),
      output: Count.max(MAX_OUTPUT_BYTES).optional(),
    })
    .default({}),
});
export type VerifyPolicy = z.infer<typeof VerifyPolicy>;

export function parseVerifyPolicy(text: string, file: string): VerifyPolicy {
  return readYaml(text, file).as(VerifyPolicy);
}

export function isRequired({ profile, require }: VerifyPolicy, dimension: Dimension): boolean {
  return REQUIRED_BY_PROFILE[profile].includes(dimension) || require.dimensions.includes(dimension);
}

export function argumentsOf(step: VerifyStep, values: Placeholders): string[] {
  return step.args.map((text) => text.replace(PLACEHOLDER, (_whole, name: keyof Placeholders) => values[name]));
}
