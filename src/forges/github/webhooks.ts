import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { hasGateName } from '../../core/rules/checks/selector.ts';
import {
  ChangeNumber,
  type WebhookDialect,
  type Hint,
  hmac,
  isSameSecret,
  type OwnStatus,
  Push,
  pushHints,
} from '../webhooks.ts';

const SIGNATURE = 'x-hub-signature-256';
const QUEUE_BRANCH = /^gh-readonly-queue\/(.+)\/pr-\d+-[^/]+$/;

type Hints = z.ZodType<Hint[]>;

export const pull: Hints = z
  .object({
    pull_request: z.object({ number: ChangeNumber, head: z.object({ sha: Sha }).optional().catch(undefined) }),
  })
  .transform(({ pull_request: { number, head } }) => [{ about: 'change', number, head: head?.sha }]);

const comment: Hints = z
  .object({ issue: z.object({ number: ChangeNumber, pull_request: z.object({}).nullish() }) })
  .transform(({ issue }) => (issue.pull_request ? [{ about: 'change', number: issue.number }] : []));

/** Anyone who can push can give a branch the name of a queue's, so the commit is always looked up as well. */
function commitHints(head: Sha, branches: readonly (string | null | undefined)[], status?: OwnStatus): Hint[] {
  const bases = branches.flatMap((branch) => QUEUE_BRANCH.exec(branch ?? '')?.[1] ?? []);
  return [{ about: 'commit', head, status }, ...bases.map((base): Hint => ({ about: 'group', head, base }))];
}

const status: Hints = z
  .object({
    sha: Sha,
    context: z.string(),
    state: z.string(),
    description: z.string().nullish(),
    branches: z.array(z.object({ name: z.string(), commit: z.object({ sha: z.string() }) })).nullish(),
  })
  .transform(({ sha, context, state, description, branches }) => {
    if (hasGateName(context)) return commitHints(sha, [], { state, description: description ?? '' });
    const tips = (branches ?? []).filter(({ commit }) => commit.sha === sha).map(({ name }) => name);
    return commitHints(sha, tips);
  });

const group: Hints = z
  .object({ action: z.string(), merge_group: z.object({ head_sha: Sha, base_ref: z.string() }) })
  .transform(({ action, merge_group: { head_sha: head, base_ref } }) =>
    action === 'checks_requested' ? [{ about: 'group', head, base: base_ref.replace(/^refs\/heads\//, '') }] : [],
  );

const push: Hints = Push.extend({ repository: z.object({ default_branch: z.string() }) }).transform((payload) =>
  pushHints(payload, payload.repository.default_branch),
);

/** A run's list of pull requests is empty for a fork's, so its commit is what leads to the pull request. */
const Branch = z.object({ head_branch: z.string().nullish() });
const Run = Branch.extend({ head_sha: Sha, check_suite: Branch.optional() }).transform((run) =>
  commitHints(run.head_sha, [run.head_branch, run.check_suite?.head_branch]),
);
const run = (field: string): Hints => z.object({ [field]: Run }).transform((payload) => payload[field] ?? []);

const always = (hint: Hint): Hints => z.unknown().transform(() => [hint]);

/** It was renamed, transferred, archived or deleted, or its default branch changed. */
const repository: Hints = z
  .object({ action: z.string() })
  .transform(({ action }) => [{ about: 'repository', urgent: true, deleted: action === 'deleted' }]);

const Repository = z.object({
  html_url: z.string(),
  id: z.int().positive().optional(),
  default_branch: z.string().nullish(),
});

/** The events that Gitea has copied. */
export const COMMON_EVENTS = {
  pull_request: pull,
  issue_comment: comment,
  status,
  push,
  repository,
  workflow_run: run('workflow_run'),
};

export const dialect: WebhookDialect = {
  eventHeader: 'x-github-event',
  deliveryHeader: 'x-github-delivery',
  signatureHeaders: [SIGNATURE],
  isAuthentic: (headers, body, secret) => isSameSecret(headers.get(SIGNATURE), `sha256=${hmac(secret, body)}`),
  repository: z
    .object({ repository: Repository })
    .transform(({ repository: it }) => ({ url: it.html_url, id: it.id, defaultBranch: it.default_branch })),
  events: new Map(
    Object.entries({
      ...COMMON_EVENTS,
      pull_request_review: pull,
      pull_request_review_comment: pull,
      pull_request_review_thread: pull,
      merge_group: group,
      check_run: run('check_run'),
      check_suite: run('check_suite'),
      branch_protection_rule: always({ about: 'repository', urgent: true }),
      installation: always({ about: 'installations' }),
      installation_repositories: always({ about: 'installations' }),
    }),
  ),
};
