// Which reviewers can give a verdict on which forge.
import type { ForgeName } from '../../evidence/evidence.ts';
import { type Outcome, unknown } from '../../result.ts';
import type { Channel } from '../../reviewers/reviewer.ts';
import type { Assignment } from './identity.ts';

/** Why a forge cannot carry a verdict in a channel. */
const LACKS: Readonly<Record<ForgeName, Partial<Record<Channel, string>>>> = {
  github: {},
  gitlab: {
    review: 'in the body of a review, which GitLab does not have',
    check: 'in a check run, which GitLab does not have',
  },
  gitea: {
    comment: 'in a comment, which any writer can edit without a trace on Gitea',
    check: 'in a check run, which Gitea does not have',
  },
};

export function canCarry(forge: ForgeName, channel: Channel): boolean {
  return LACKS[forge][channel] === undefined;
}

/** Why nothing that the reviewer could post would count on this forge, or null. */
export function whyUnusable({ reviewer, account }: Assignment, forge: ForgeName): Outcome | null {
  const { title, name, verdictsIn } = reviewer;
  if (!verdictsIn.some((channel) => canCarry(forge, channel))) {
    const reasons = verdictsIn.map((channel) => LACKS[forge][channel]).join(', or ');
    return unknown(
      'reviewer-unsupported',
      `${title} can never pass on this forge: it gives its verdict ${reasons}.`,
      'Name another reviewer in the policy.',
    );
  }
  return account === null && forge !== 'github'
    ? unknown(
        'reviewer-unnamed',
        `${title} has no fixed account on this forge, where anyone could register its name.`,
        `Name it in the policy: review: { by: ${name}, account: LOGIN }`,
      )
    : null;
}
