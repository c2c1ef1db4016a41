// The calibration file of an evaluator.
import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import type { ParsedYaml } from '../../../core/document/yaml.ts';
import { Sha } from '../../../core/evidence/sha.ts';
import { Id, oneOrMany, RepoPath, Text } from '../../../core/policy/values.ts';
import { namesText, TRANSITION_SHAPE } from '../core/rule/options.ts';
import { Duration } from '../../../core/time.ts';
import { readUserFile } from '../../../system/files.ts';
import type { Transition } from '../transition/measure.ts';
import { type NamedText, type TransitionPlan, readPlan } from '../transition/plan.ts';

const MAX_CANDIDATES = 500;
const MAX_OBSERVATIONS = 100;
const MAX_TIME_MS = 24 * 3600e3;

const Argument = z.string().refine((text) => !text.includes('\0'), 'Holds a NUL character\nRemove it.');

const isDistinct = (names: readonly string[]): boolean => new Set(names).size === names.length;

const FrozenSource = z
  .strictObject({ repo: Text.optional(), revision: Sha.optional(), folder: Text.optional() })
  .refine(
    ({ repo, revision, folder }) => (folder === undefined ? repo && revision : !repo),
    'Names no frozen source\nWrite "repo" with "revision", or else "folder".',
  );

const Behaviour = z.strictObject({
  run: z
    .array(Argument)
    .min(1, 'Names no program\nWrite, for example, [python3, probe.py].')
    .transform((run) => run as [string, ...string[]]),
  files: oneOrMany(RepoPath, 0).optional(),
  timeout: Duration.refine((ms) => ms > 0 && ms <= MAX_TIME_MS, 'Expected more than 0s, up to 24h').prefault('60s'),
  matrix: z
    .array(
      z.strictObject({
        name: Text,
        args: z.array(Argument).default([]),
        expect: z.union([z.string().trim(), z.boolean().transform(String)]).optional(),
      }),
    )
    .min(1, 'Cannot be an empty list\nAdd an observation, or remove the key.')
    .max(MAX_OBSERVATIONS)
    .default([{ name: 'probe', args: [] }]),
});

const Candidate = z.strictObject({ id: Id, patch: Text, expect: z.enum(['accept', 'reject']) });

const EvaluatorFile = z
  .strictObject({
    version: z.literal('1', 'This Headlock reads only version 1\nWrite `version: 1`, or use a newer Headlock.'),
    source: FrozenSource,
    plan: Text.optional(),
    'work-unit': Text.optional(),
    transition: z
      .strictObject(TRANSITION_SHAPE)
      .refine(namesText, 'Names no text\nWrite "add", "remove" or both.')
      .optional(),
    behaviour: Behaviour,
    candidates: z
      .array(Candidate)
      .min(1, 'Cannot be an empty list\nAdd the real fix, and a near miss.')
      .max(MAX_CANDIDATES)
      .refine((all) => isDistinct(all.map(({ id }) => id)), 'Two have the same id\nRename one.'),
    decoys: z.boolean().default(false),
  })
  .refine((file) => !file.plan !== !file.transition, 'Needs one static check\nWrite either "plan" or "transition".')
  .refine((file) => file.plan || !file['work-unit'], 'A work unit goes with a plan\nRemove "work-unit".');

export type FrozenSource = z.infer<typeof FrozenSource>;
export type Behaviour = z.infer<typeof Behaviour>;

export interface Evaluator extends Omit<z.infer<typeof EvaluatorFile>, 'plan' | 'transition'> {
  /** Where the file is. Every path in it starts there. */
  readonly folder: string;
  readonly transition: Transition;
  readonly plan: TransitionPlan | null;
}

export async function readEvaluator(path: string, document: ParsedYaml): Promise<Evaluator> {
  const readText = async (name: string): Promise<NamedText> => ({ name, text: await readUserFile(name, 4) });
  // As written, so that a revision of digits alone and an argument such as 1.10 stay what they are.
  const file = document.asWritten().as(EvaluatorFile);
  const folder = dirname(path);
  const [planFile, workUnit] = await Promise.all(
    [file.plan, file['work-unit']].map(async (name) => (name ? readText(resolve(folder, name)) : undefined)),
  );
  const plan = planFile ? readPlan(planFile, workUnit) : null;
  return { ...file, folder, plan, transition: plan?.transition ?? { add: [], remove: [], ...file.transition } };
}
