import * as z from 'zod';
import type { LandedCommit } from './writer.ts';

const Parents = z.array(z.object({ sha: z.string() })).transform((parents) => parents.map(({ sha }) => sha));

/** A commit in the REST APIs of GitHub and Gitea. */
export const RestCommit: z.ZodType<LandedCommit> = z
  .object({ sha: z.string(), parents: Parents, commit: z.object({ message: z.string() }) })
  .transform(({ sha, parents, commit }) => ({ sha, parents, message: commit.message }));

/** The commits of their `compare`. */
export const Comparison = z.object({ commits: z.array(RestCommit) }).transform(({ commits }) => commits);
