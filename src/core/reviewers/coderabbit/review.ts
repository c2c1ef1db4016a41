// The formal review in which CodeRabbit counts and lists its comments.
import type { Review } from '../../evidence/evidence.ts';
import { countOf } from '../../text/phrases.ts';
import { captures, highestCount, leastCurrent, splitOpening } from '../markers.ts';
import { clean, hasFindings, type PostReading, unrecognised } from '../reviewer.ts';

export const RANGE = /between [0-9a-f]{7,64} and ([0-9a-f]{7,64})/g;
const ACTIONABLE = /Actionable comments posted:[ *]{0,4}(\d{1,6})/g;
const NONE_ACTIONABLE = /^\**Actionable comments posted:[ *]{0,4}0/;
const UNPOSTED = /(?:(?:Outside diff range|Duplicate) comments|Comments failed to post)(?: \(|: )[1-9]/;
const SECTION = /\b(\w{1,20}) comments(?: \(|: )[1-9]\d{0,5}\)?<\/summary>/g;
const HARMLESS_SECTIONS = ['Nitpick', 'Additional'];
/** An icon, as an emoji or as tags, comes before the title. */
const OPENS_WITH_NITPICKS = /^(?:<[^<>]{1,600}>|[^\w<>]){0,30}Nitpick comments(?: \(|: )\d/;

export function readReview({ body, commit }: Review, head: string): PostReading | null {
  // Its approvals have no body, and the author can ask it for one, so they do not count.
  if (body.trim() === '') return null;
  const count = highestCount(body, ACTIONABLE);
  if (count > 0) return hasFindings(`posted ${countOf(count, 'actionable comment')}`, commit);
  if (UNPOSTED.test(body) || captures(body, SECTION).some((title) => !HARMLESS_SECTIONS.includes(title)))
    return hasFindings('lists findings in the body of its review', commit);
  const { rest } = splitOpening(body);
  return NONE_ACTIONABLE.test(rest) || OPENS_WITH_NITPICKS.test(rest)
    ? clean('posted no actionable comment', leastCurrent([commit, ...captures(body, RANGE)], head))
    : unrecognised('posted a review in an unknown form', commit);
}
