import { bugbot } from './bugbot.ts';
import { claude } from './claude.ts';
import { coderabbit } from './coderabbit.ts';
import { codex } from './codex/index.ts';
import { copilot } from './copilot.ts';
import { fullsend } from './fullsend/index.ts';
import { greptile } from './greptile.ts';
import type { Reviewer } from './reviewer.ts';

export const REVIEWERS: readonly Reviewer[] = [greptile, fullsend, coderabbit, copilot, claude, bugbot, codex];

const REVIEWER_APPS = new Set(REVIEWERS.flatMap(({ bot }) => (bot ? [bot.login, bot.login.replace('[bot]', '')] : [])));

/** Whether a check's app, or a status's creator, is a review bot. */
export function isReviewerApp(app: string): boolean {
  return REVIEWER_APPS.has(app);
}

/** Globs of the files that steer any known reviewer. */
export const REVIEWER_CONFIG_PATHS: readonly string[] = [...new Set(REVIEWERS.flatMap((each) => each.configPaths))];
