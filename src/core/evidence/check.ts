import * as z from 'zod';
import { Instant } from '../time.ts';

const text = z.string();
const flag = z.literal(true).optional();

/** One run of a check, or one commit status. Superseded runs stay, so that the evidence can be rewound. */
const Fields = z.object({
  name: text,
  /** The bare job name, where `name` also holds the workflow and event. */
  job: text.optional(),
  /** The app's slug or, for a commit status, the login of its creator. */
  app: text,
  appId: z.int().nullable(),
  /** Set where the forge would not say which app ran it. */
  appUnknown: flag,
  /** The workflow's file name or title, or the pipeline's kind. Null for what no workflow made. */
  workflow: text.nullable(),
  /** Tells apart workflows that share a name. */
  workflowId: z.int().optional(),
  /** What started it, in the forge's own word, such as `push` or `pull_request`. */
  event: text.nullable(),
  /** The run of the workflow, or the pipeline, that this belongs to. */
  suite: text.nullable(),
  state: z.enum(['success', 'failure', 'running', 'skipped', 'neutral']),
  /** The forge's own word for the state, such as "timed out". For messages only. */
  detail: text,
  /** Set on a `failure` that was cancelled, and so found nothing. */
  cancelled: flag,
  /** Set on a `running` check that will not start until a maintainer approves the run. */
  awaitingApproval: flag,
  /** Set on the entry that gives the state of a whole suite, not of one job. */
  wholeSuite: flag,
  /** Set where a later run of its name in its suite is another job, and not its rerun. */
  sharesName: flag,
  /** Set where its suite may have run for another pull request at the same commit. */
  maybeOtherPull: flag,
  /** When the suite was created, which fixes the base that it tests. */
  triggeredAt: Instant.nullable(),
  /** Null until it starts. */
  startedAt: Instant.nullable(),
  completedAt: Instant.nullable(),
  /** Orders runs that started in the same second, where the forge can tell. */
  sequence: z.number().optional(),
  /** Set on Headlock's own status and job. */
  own: flag,
  /** Set on a manual job that nothing waits for. */
  optional: flag,
  /** The page that shows its log. */
  url: text.optional(),
  /** The three parts of a check run's output. Kept only for reviewers that report through a check. */
  outputTitle: text.optional(),
  outputSummary: text.optional(),
  output: text.optional(),
});

type Fields = z.infer<typeof Fields>;

/** Release 0.1 stored these flags only as words in `detail`. */
function withFlagsOfWords(check: Fields): Fields {
  const { name, state, detail, startedAt } = check;
  const isWhole = name === '(whole run)' && startedAt === null;
  const isCancelled = state === 'failure' && /^cancell?ed\b/.test(detail);
  const isUnapproved = isWhole && detail === 'action required';
  return {
    ...check,
    ...(isWhole && { wholeSuite: true }),
    ...(isCancelled && { cancelled: true }),
    ...(isUnapproved && { state: 'running', awaitingApproval: true }),
  };
}

export const Check = Fields.transform(withFlagsOfWords);
