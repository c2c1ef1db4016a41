import * as list from './list.ts';
import type { Reviewer } from './reviewer.ts';

export const REVIEWERS: readonly Reviewer[] = Object.values(list);

/** Globs of the files that steer any known reviewer. */
export const REVIEWER_CONFIG_PATHS: readonly string[] = [...new Set(REVIEWERS.flatMap((each) => each.configPaths))];

/** Review bots whose verdicts Headlock does not read. Their checks do not count as CI either. */
const UNREAD_APPS = [
  'amazon-q-developer',
  'augmentcode',
  'baz-reviewer',
  'bito-code-review',
  'capy-ai',
  'codeant-ai',
  'codecov-ai',
  'corgea',
  'ellipsis-dev',
  'entelligence-ai-pr-reviews',
  'gemini-code-assist',
  'graphite-app',
  'greptile-apps-staging',
  'kodus-ai',
  'korbit-ai',
  'mesa-dot-dev',
  'qodo-free-for-open-source-projects',
  'qodo-merge',
  'qodo-merge-for-open-source',
  'qodo-merge-pro',
  'seer-by-sentry',
  'veria-ai',
  'windsurf-bot',
];

const REVIEWER_APPS = new Set([...REVIEWERS.flatMap(({ bot }) => (bot ? slugOf(bot.login) : [])), ...UNREAD_APPS]);

/** A bot's login without its suffix, which is its app's slug. */
export function slugOf(login: string): string {
  return login.toLowerCase().replace('[bot]', '');
}

/** Whether a check's app, or a status's creator, is a review bot. */
export function isReviewerApp(app: string): boolean {
  return REVIEWER_APPS.has(slugOf(app));
}
