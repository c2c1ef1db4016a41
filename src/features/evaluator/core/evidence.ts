// What is kept of the files that a transition reads: counts, never contents.
import * as z from 'zod';
import { partSchema } from '../../../core/evidence/part.ts';
import { Sha, Sha256 } from '../../../core/evidence/sha.ts';

const count = z.int().nonnegative();

/** How often a text occurs in live code before and after a pull request, and the first few files that still hold it. */
const Occurrences = z.object({ text: z.string(), before: count, after: count, in: z.array(z.string()).readonly() });

const Measurement = z.object({
  /** How many files in scope were read. */
  files: count,
  add: z.array(Occurrences).readonly(),
  remove: z.array(Occurrences).readonly(),
  /** The changed paths that the work unit does not allow. */
  outside: z.array(z.string()).readonly(),
});

const TransitionComparison = z.object({
  ...Measurement.shape,
  mergeBase: Sha,
  /** `drifted` lists the files in scope that differ between the plan's revision and the merge base. */
  plan: z.object({ sha256: Sha256, revision: Sha, drifted: z.array(z.string()).readonly() }).nullable(),
});

export type Occurrences = z.infer<typeof Occurrences>;
export type Measurement = z.infer<typeof Measurement>;
export type TransitionComparison = z.infer<typeof TransitionComparison>;

/** `transition` spells out the rule's options. One unreadable file affects only the transitions that read it. */
export const Transitions = z.array(z.object({ transition: z.string(), comparison: partSchema(TransitionComparison) }));
export type Transitions = z.infer<typeof Transitions>;
