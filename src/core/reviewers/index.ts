import { fullsend } from './fullsend.ts';
import { greptile } from './greptile.ts';
import type { Reviewer } from './reviewer.ts';

export const REVIEWERS: readonly Reviewer[] = [greptile, fullsend];

const REVIEWER_APPS = new Set(REVIEWERS.flatMap(({ bot }) => (bot ? [bot.login, bot.login.replace('[bot]', '')] : [])));

/** Whether a check's app, or a status's creator, is a review bot. */
export function isReviewerApp(app: string): boolean {
  return REVIEWER_APPS.has(app);
}
