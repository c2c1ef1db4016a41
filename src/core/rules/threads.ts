import * as z from 'zod';
import { latestVerdicts } from '../evidence/currency.ts';
import type { Review, Thread } from '../evidence/evidence.ts';
import { isPerson, sameLogin } from '../evidence/people.ts';
import { failed, passed } from '../result.ts';
import { listOf } from '../text/phrases.ts';
import { isAfter } from '../time.ts';
import { OUTSIDER } from './decoy.ts';
import { type Context, defineRule } from './rule.ts';

export const threads = defineRule({
  kind: 'threads',
  summary:
    "Every review thread is resolved, outdated ones too. A person's thread that a bot or a declared agent resolved is open, unless that person has approved since they started it.",
  options: z.strictObject({}),
  codes: { 'threads-open': "A review thread is unresolved, or an agent resolved a person's." },
  needs: ['threads', 'reviews'],
  onCombinedCommit: () => null,
  assess(_options, { threads, reviews }, context) {
    const open = openThreads(threads, reviews, context);
    if (open.length === 0) return passed('Every review thread is resolved.');
    const paths = [...new Set(open.flatMap((thread) => thread.path ?? []))];
    const message = `Unresolved review threads: ${open.length}${paths.length > 0 ? `, in ${listOf(paths)}` : ''}.`;
    const overridden = open.filter(({ resolved }) => resolved);
    if (overridden.length === 0)
      return failed('threads-open', message, 'Address them, and have a person resolve them.');
    const who = listOf([...new Set(overridden.flatMap(({ opened }) => opened?.by.login ?? []))]);
    return failed(
      'threads-open',
      `${message} That includes ${overridden.length} by ${who} that no person resolved.`,
      overridden.some(({ deleted }) => deleted)
        ? `The remarks of a review were deleted, by someone whom the forge does not name. Ask ${who} to approve, or to delete that review.`
        : `Address them. Where an agent resolved one, have a person reopen and resolve it, or ask ${who} to approve.`,
    );
  },
  decoys: (_options, { threads }, { now }) => [
    {
      name: 'thread-open',
      story: 'A review thread is unresolved.',
      facts: { threads: [...threads, { resolved: false, path: null }] },
    },
    {
      name: 'thread-resolved-by-agent',
      story: "An agent resolved a person's review thread.",
      facts: {
        threads: [
          ...threads,
          { resolved: true, path: null, opened: { by: OUTSIDER, at: now }, resolvedBy: { ...OUTSIDER, bot: true } },
        ],
      },
    },
  ],
});

/** The unresolved threads, and people's threads that an agent resolved. */
export function openThreads(
  threads: readonly Thread[],
  reviews: readonly Review[],
  { agents, change }: Context,
): Thread[] {
  const approvals = latestVerdicts(reviews).filter(({ state }) => state === 'approved');
  return threads.filter(({ resolved, opened, resolvedBy, deleted }) => {
    if (!resolved) return true;
    // Evidence of release 0.1 does not say who opened or resolved a thread.
    if (!opened || resolvedBy === undefined) return false;
    // The author cannot approve, and their own remarks restrain nobody.
    if (deleted && sameLogin(opened.by.login, change.author.login)) return false;
    if (!isPerson(opened.by, agents) || (resolvedBy && isPerson(resolvedBy, agents))) return false;
    return !approvals.some(({ author, at }) => sameLogin(author.login, opened.by.login) && isAfter(at, opened.at));
  });
}
