// Which reviewers can give a verdict on which forge.
import type { Capabilities } from '../../evidence/capabilities.ts';
import { type Outcome, unknown } from '../../result.ts';
import type { Channel } from '../../reviewers/reviewer.ts';
import type { Assignment } from './identity.ts';

/** Why the forge cannot carry a verdict in the channel, or null if it can. */
function whyUncarried(forge: Capabilities, channel: Channel): string | null {
  switch (channel) {
    case 'approval':
      return null;
    case 'review':
      return forge.hasReviewBodies ? null : `in the body of a review, which ${forge.title} does not have`;
    case 'check':
      return forge.hasCheckRuns ? null : `in a check run, which ${forge.title} does not have`;
    case 'comment':
      return forge.tracksCommentEdits
        ? null
        : `in a comment, which any writer can edit without a trace on ${forge.title}`;
  }
}

/** Why nothing that the reviewer could post would count on this forge, or null. */
export function whyUnusable({ reviewer, account }: Assignment, forge: Capabilities): Outcome | null {
  const { title, name, verdictsIn } = reviewer;
  const reasons = verdictsIn.map((channel) => whyUncarried(forge, channel));
  if (!reasons.includes(null)) {
    return unknown(
      'reviewer-unsupported',
      `${title} can never pass on this forge: it gives its verdict ${reasons.join(', or ')}.`,
      'Name another reviewer in the policy.',
    );
  }
  return account === null && !forge.hasReviewerBots
    ? unknown(
        'reviewer-unnamed',
        `${title} has no fixed account on this forge, where anyone could register its name.`,
        `Name it in the policy: review: { by: ${name}, account: LOGIN }`,
      )
    : null;
}
