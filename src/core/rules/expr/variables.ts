// What an expression can see. The views hold what counts, so that an expression cannot lean on a stale fact by mistake.
import type { Facts, PartName } from '../../evidence/evidence.ts';
import { APPROVAL_PARTS, approversOf } from '../approvals/approvers.ts';
import { latestRuns } from '../checks/latest-runs.ts';
import { predatesBase } from '../checks/problems.ts';
import type { Context } from '../rule.ts';
import { openThreads } from '../threads.ts';

export interface Variable {
  /** In CEL's notation. */
  readonly type: string;
  readonly meaning: string;
  readonly parts: readonly PartName[];
  readonly value: (facts: Facts, context: Context) => unknown;
}

export const RECORD_TYPES: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  Change: {
    title: 'string',
    author: 'string',
    byBot: 'bool',
    base: 'string',
    branch: 'string',
    head: 'string',
    fork: 'bool',
    openedAt: 'google.protobuf.Timestamp',
  },
  File: { path: 'string', previousPath: 'string', status: 'string', additions: 'int', deletions: 'int' },
  Commit: { sha: 'string', message: 'string', author: 'string', signedBy: 'string', merge: 'bool' },
  Check: { name: 'string', app: 'string', workflow: 'string', event: 'string', state: 'string' },
};

export const VARIABLES: Readonly<Record<string, Variable>> = {
  change: {
    type: 'Change',
    meaning: 'The pull request itself.',
    parts: [],
    value: (_facts, { change: { title, author, base, headBranch, head, fork, openedAt } }) => ({
      title,
      base,
      head,
      fork,
      author: author.login,
      byBot: author.bot,
      branch: headBranch,
      openedAt: new Date(openedAt),
    }),
  },
  files: {
    type: 'list<File>',
    meaning: 'The changed files. `previousPath` equals `path` unless the file was renamed or copied.',
    parts: ['files'],
    value: ({ files }) =>
      files.map((file) => ({
        ...file,
        previousPath: file.previousPath ?? file.path,
        additions: BigInt(file.additions),
        deletions: BigInt(file.deletions),
      })),
  },
  commits: {
    type: 'list<Commit>',
    meaning: 'The commits. `author` and `signedBy` are empty where no account is known.',
    parts: ['commits'],
    value: ({ commits }) =>
      commits.map(({ sha, message, author, signedBy, merge }) => ({
        sha,
        message,
        merge,
        author: author ?? '',
        signedBy: signedBy ?? '',
      })),
  },
  checks: {
    type: 'list<Check>',
    meaning:
      'The run that counts for each check. `state` is success, failure, running, skipped or neutral; or stale, for a success on an earlier base.',
    parts: ['checks', 'history'],
    value: ({ checks, history }) =>
      latestRuns(checks.filter(({ own }) => !own)).map((run) => {
        const { name, app, workflow, event, state } = run.check;
        const isStale = state === 'success' && predatesBase(run, history);
        return { name, app, state: isStale ? 'stale' : state, workflow: workflow ?? '', event: event ?? '' };
      }),
  },
  approvers: {
    type: 'list<string>',
    meaning: 'The lower-case logins whose approval counts, as under `approvals`.',
    parts: APPROVAL_PARTS,
    value: (facts, context) => approversOf(facts, context).logins,
  },
  labels: { type: 'list<string>', meaning: 'The labels.', parts: ['labels'], value: ({ labels }) => labels },
  openThreads: {
    type: 'int',
    meaning: 'How many review threads are open, as under `threads`.',
    parts: ['threads', 'reviews'],
    value: ({ threads, reviews }, context) => BigInt(openThreads(threads, reviews, context).length),
  },
  now: {
    type: 'google.protobuf.Timestamp',
    meaning: 'The time of the decision.',
    parts: [],
    value: (_facts, { now }) => new Date(now),
  },
};
