// What is kept of a population of judged outcomes: counts, never rows.
import * as z from 'zod';
import { Instant } from '../../../core/time.ts';
import { partSchema } from '../../../core/evidence/part.ts';
import { Sha, Sha256 } from '../../../core/evidence/sha.ts';

const count = z.int().nonnegative();
const Sample = z.object({ passed: count, total: count }).refine(({ passed, total }) => passed <= total);

const Tally = z.object({
  /** What was read: a file at a commit, or the answers of a server or a ledger. */
  origin: z.object({ name: z.string(), commit: Sha.nullable(), sha256: Sha256 }),
  /** Set where the source chose the cohort, as the ledger does for an author. */
  cohort: z.string().optional(),
  /** The end of the window. */
  until: Instant,
  /** The readable outcomes, each id once. */
  outcomes: Sample,
  /** An outcome that both labelled is in both. */
  byLabeller: z.object({ human: Sample, model: Sample }),
  newest: Instant.nullable(),
  /** Rows that count against the rate, with where and why for the first few. */
  unreadable: z.object({ count, examples: z.array(z.string()).readonly() }),
  /** Outcomes of the population that have no label. */
  unjudged: count,
  leftOut: z.object({
    repeated: count,
    future: count,
    older: count,
    otherCohort: count,
    otherLabeller: count,
    unproven: count,
  }),
});

export type Tally = z.infer<typeof Tally>;

/**
 * `population` spells out the source, cohort, labeller and window. One unreadable source affects only its own tally.
 */
export const TrackRecords = z.array(z.object({ population: z.string(), tally: partSchema(Tally) }));
export type TrackRecords = z.infer<typeof TrackRecords>;
