// The message of the commit that a merge makes.
import type { Commit } from '../../core/evidence/evidence.ts';
import { fillTemplate } from '../../core/policy/message-template.ts';
import type { Grant } from '../../core/policy/schema.ts';
import { failed, type Outcome } from '../../core/result.ts';
import { listOf, shortSha } from '../../core/text/phrases.ts';
import { skipsCi, withoutSkipCi } from '../../core/text/skip-ci.ts';
import type { CommitMessage, MergeState } from '../../forges/writer.ts';
import type { Judgement } from '../check/judgement.ts';

function ownCommits({ evidence: { commits } }: Judgement): Commit[] {
  return commits.observed ? commits.value.filter(({ merge }) => !merge) : [];
}

/** Undefined where the forge's default will do: there is no template, and none of the author's text skips CI. */
export function commitMessage(judgement: Judgement, grant: Grant, mergeState: MergeState): CommitMessage | undefined {
  if (grant.method === 'rebase' || mergeState.hasQueue) return undefined;
  const { title, body, reference } = mergeState;
  const { number, url, author, headBranch: branch, base, head } = judgement.decision.change;
  if (grant.message !== undefined) {
    const fields = { title, body, number: String(number), url, author: author.login, branch, base, head };
    const text = fillTemplate(grant.message, { ...fields, grant: grant.id });
    // The owner's own template may ask for CI to be skipped.
    return split(skipsCi(grant.message) ? text : withoutSkipCi(text));
  }
  const messages = ownCommits(judgement).map(({ message }) => message.trim());
  const { commits } = judgement.evidence;
  if (commits.observed && ![title, body, ...commits.value.map(({ message }) => message)].some(skipsCi))
    return undefined;
  // A squash keeps the commits' trailers, such as sign-offs and co-authors.
  return split(withoutSkipCi([`${title} (${reference})`, ...(grant.method === 'squash' ? messages : [])].join('\n\n')));
}

function split(text: string): CommitMessage {
  const [title = '', ...rest] = text.trim().split(/\r?\n/);
  return { title, body: rest.join('\n').trim() };
}

/** A rebase puts the author's messages on the base as they are. */
export function whyRebaseSkipsCi(judgement: Judgement, grant: Grant, { hasQueue }: MergeState): Outcome | null {
  const skipping = ownCommits(judgement).filter(({ message }) => skipsCi(message));
  if (grant.method !== 'rebase' || hasQueue || skipping.length === 0) return null;
  return failed(
    'merge-skips-ci',
    `The message of ${listOf(skipping.map(({ sha }) => shortSha(sha)))} tells CI to skip it, and a rebase would put that on the base.`,
    "Reword the commit, or make the grant's method squash or merge.",
  );
}
