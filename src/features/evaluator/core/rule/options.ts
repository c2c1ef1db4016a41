import * as z from 'zod';
import { Glob, oneOrMany, RepoPath, Text } from '../../../../core/policy/values.ts';

const MAX_TEXTS = 50;

export const Texts = oneOrMany(Text, 0).refine(
  (texts) => texts.length <= MAX_TEXTS,
  `Has more than ${MAX_TEXTS} texts\nSplit the task.`,
);

export const TRANSITION_SHAPE = {
  add: Texts.optional().describe('Code whose count must rise.'),
  remove: Texts.optional().describe('Code that the base has, and that must be gone.'),
  paths: oneOrMany(Glob).optional().describe('The files in scope, changed or not. Default: the changed files.'),
};

export function namesText({ add = [], remove = [] }: { add?: readonly string[]; remove?: readonly string[] }): boolean {
  return add.length + remove.length > 0;
}

export const TransitionOptions = z
  .strictObject({
    ...TRANSITION_SHAPE,
    plan: RepoPath.optional().describe('An EvaluatorPlan 0.4 on the default branch, in place of `add` and `remove`.'),
    'work-unit': RepoPath.optional().describe('The work unit that the plan pins, in place of `paths`.'),
  })
  .refine(
    (options) => namesText(options) !== (options.plan !== undefined),
    'Needs either texts or a plan\nWrite "add", "remove" or both; or else "plan" alone.',
  )
  .refine(
    (options) => options['work-unit'] === undefined || (options.plan !== undefined && options.paths === undefined),
    'A work unit goes with a plan, and brings its own paths\nAdd "plan", and remove "paths".',
  );

export type TransitionOptions = z.infer<typeof TransitionOptions>;

export function keyOf({ add, remove, paths, plan, 'work-unit': workUnit }: TransitionOptions): string {
  return JSON.stringify({ add, remove, paths, plan, workUnit });
}
