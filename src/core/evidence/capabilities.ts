import * as z from 'zod';

/** What `decide` must know of a forge. It travels in the evidence, so that no rule asks which forge it is. */
export const Capabilities = z.object({
  /** The forge's name in a sentence. */
  title: z.string(),
  codeowners: z.object({
    /** GitHub's syntax, GitLab's and Gitea's. */
    dialect: z.enum(['last-match', 'sections', 'regex']),
    /** Where the forge looks for the file. The first that exists counts. */
    paths: z.array(z.string()).readonly(),
  }),
  /** Globs of the files that configure the forge's own CI. They control the gate. */
  ciPaths: z.array(z.string()).readonly(),
  /** Whether the forge shows that someone else edited a comment. */
  tracksCommentEdits: z.boolean(),
  hasReviewBodies: z.boolean(),
  hasCheckRuns: z.boolean(),
  /** Whether the known AI reviewers have accounts here that nobody else can register. */
  hasReviewerBots: z.boolean(),
});

export type Capabilities = Readonly<z.infer<typeof Capabilities>>;
