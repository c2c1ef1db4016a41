import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { ChangeNumber, type Dialect, type Hint, hmac, isSameSecret, Push, pushHints } from './dialect.ts';

const SIGNATURE = 'x-hub-signature-256';

type Hints = z.ZodType<Hint[]>;

const pull: Hints = z
  .object({ pull_request: z.object({ number: ChangeNumber }) })
  .transform(({ pull_request: { number } }) => [{ about: 'change', number }]);

const comment: Hints = z
  .object({ issue: z.object({ number: ChangeNumber, pull_request: z.object({}).nullish() }) })
  .transform(({ issue }) => (issue.pull_request ? [{ about: 'change', number: issue.number }] : []));

const status: Hints = z
  .object({ sha: Sha, context: z.string(), state: z.string(), description: z.string().nullish() })
  .transform(({ sha: head, context, state, description }) => [
    { about: 'commit', head, ...(context === GATE_STATUS && { status: { state, description: description ?? '' } }) },
  ]);

const push: Hints = Push.extend({ repository: z.object({ default_branch: z.string() }) }).transform((payload) =>
  pushHints(payload, payload.repository.default_branch),
);

/** A run's list of pull requests is empty for a fork's, so its commit is what leads to the change. */
const run = (field: string): Hints =>
  z
    .preprocess((payload) => (payload as Record<string, unknown> | null)?.[field], z.object({ head_sha: Sha }))
    .transform(({ head_sha: head }) => [{ about: 'commit', head }]);

const always = (hint: Hint): Hints => z.unknown().transform(() => [hint]);

const SHARED = { pull_request: pull, issue_comment: comment, status, push, workflow_run: run('workflow_run') };

export const github: Dialect = {
  eventHeader: 'x-github-event',
  deliveryHeader: 'x-github-delivery',
  signatureHeaders: [SIGNATURE],
  isAuthentic: (headers, body, secret) => isSameSecret(headers.get(SIGNATURE), `sha256=${hmac(secret, body)}`),
  repository: z.object({ repository: z.object({ html_url: z.string() }) }).transform((it) => it.repository.html_url),
  events: new Map(
    Object.entries({
      ...SHARED,
      pull_request_review: pull,
      pull_request_review_comment: pull,
      pull_request_review_thread: pull,
      check_run: run('check_run'),
      check_suite: run('check_suite'),
      branch_protection_rule: always({ about: 'repository', urgent: true }),
      installation: always({ about: 'installations' }),
      installation_repositories: always({ about: 'installations' }),
    }),
  ),
};

/** Gitea signs as GitHub does, and its payloads have the same fields. */
export const gitea: Dialect = {
  ...github,
  eventHeader: 'x-gitea-event',
  deliveryHeader: 'x-gitea-delivery',
  events: new Map(
    Object.entries({ ...SHARED, pull_request_approved: pull, pull_request_rejected: pull, pull_request_comment: pull }),
  ),
};
