// idkmesh's EvaluatorPlan 0.4, and the work unit that it pins.
import * as z from 'zod';
import { sha256 } from '../../../core/digest.ts';
import { readYaml } from '../../../core/document/yaml.ts';
import { HeadlockError } from '../../../core/errors.ts';
import { Sha } from '../../../core/evidence/sha.ts';
import { Glob } from '../../../core/policy/values.ts';
import { namesText, Texts } from '../core/rule/options.ts';
import { canonicalDigest } from '../../../store/signing/canonical.ts';
import type { Transition } from './measure.ts';

const PlanFile = z.object({
  schema_version: z.literal('0.4', 'Headlock reads only EvaluatorPlan 0.4\nUse a plan of that version.'),
  binding: z.object({ source_revision: Sha, work_unit_digest: z.string().optional() }),
  backend: z
    .object({
      type: z.literal('unified_diff'),
      max_candidate_bytes: z.int().positive().optional(),
      required_added_substrings: Texts.default([]),
      required_removed_substrings: Texts.default([]),
    })
    .refine(
      (backend) => namesText({ add: backend.required_added_substrings, remove: backend.required_removed_substrings }),
      'Names no transition\nList required_added_substrings, required_removed_substrings or both.',
    ),
});

const WorkUnit = z.object({
  constraints: z.object({
    allowed_paths: z.array(Glob).min(1, 'Allows no path\nList the files that the task may change.'),
    forbidden_paths: z.array(Glob).default([]),
  }),
});

export interface NamedText {
  readonly name: string;
  readonly text: string;
}

export interface TransitionPlan {
  readonly transition: Transition;
  readonly revision: Sha;
  readonly maxPatchBytes: number | undefined;
  readonly sha256: string;
}

export function readPlan({ name, text }: NamedText, workUnit: NamedText | undefined): TransitionPlan {
  const { binding, backend } = readYaml(text, name).as(PlanFile);
  return {
    transition: {
      add: backend.required_added_substrings,
      remove: backend.required_removed_substrings,
      ...(workUnit && { paths: pathsOf(workUnit, binding.work_unit_digest), isConfined: true }),
    },
    revision: binding.source_revision,
    maxPatchBytes: backend.max_candidate_bytes,
    sha256: sha256(text),
  };
}

function pathsOf({ name, text }: NamedText, pinned: string | undefined): string[] {
  const document = readYaml(text, name);
  const { allowed_paths, forbidden_paths } = document.as(WorkUnit).constraints;
  const digest = `sha256:${canonicalDigest(document.data as object)}`;
  if (digest !== pinned)
    throw new HeadlockError(
      `${name} has the digest ${digest}, and the plan pins ${pinned ?? 'none'}.`,
      'Restore the work unit, or review it and update binding.work_unit_digest.',
    );
  return [...allowed_paths, ...forbidden_paths.map((glob) => `!${glob}`)];
}
