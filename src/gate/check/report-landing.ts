// A decision together with what will become of the pull request.
import type { Decision } from '../../core/decide.ts';
import { markdownText, plainText } from '../../core/text/escape.ts';
import type { Style } from '../../system/style.ts';
import { forecastLanding, type LandingForecast } from './forecast.ts';
import type { Judgement } from './judgement.ts';
import { decisionMarkdown } from './report-markdown.ts';
import { decisionText } from './report-text.ts';

export interface CheckResult extends Decision {
  readonly landing: LandingForecast;
}

export async function withLanding(judgement: Judgement): Promise<CheckResult> {
  return { ...judgement.decision, landing: await forecastLanding(judgement) };
}

/** Of one that is not allowed, the results already say what comes next. */
function landingLines({ verdict, landing: { state, message } }: CheckResult): string[] {
  return verdict === 'allow' || state === 'updating' ? [`Landing: ${state}. ${message}`] : [];
}

export function checkText(result: CheckResult, style: Style, width?: number): string {
  return [decisionText(result, style, width), ...landingLines(result).map(plainText)].join('\n\n');
}

export function checkMarkdown(result: CheckResult): string {
  return [decisionMarkdown(result), ...landingLines(result).map(markdownText)].join('\n\n');
}
