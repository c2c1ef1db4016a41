import type { Verdict } from '../core/decide.ts';
import type { Judgement } from '../gate/check/judgement.ts';
import { decisionMarkdown } from '../gate/check/report-markdown.ts';
import { decisionText } from '../gate/check/report-text.ts';
import { FEATURE_FORMATS, loadFeatureFormat } from './extend.ts';
import { EXIT, print, printJson, terminalStyle } from './output.ts';

export const VERDICT_EXIT: Readonly<Record<Verdict, number>> = { allow: EXIT.ok, wait: EXIT.wait, hold: EXIT.hold };

export const DECISION_FORMATS = ['text', 'json', 'markdown', ...FEATURE_FORMATS] as const;

export type DecisionFormat = (typeof DECISION_FORMATS)[number];

export async function printDecision(judgement: Judgement, format: DecisionFormat): Promise<void> {
  const { decision } = judgement;
  const added = await loadFeatureFormat(format);
  if (added) print(added.formatCheck(judgement));
  else if (format === 'json') printJson(decision);
  else if (format === 'markdown') print(decisionMarkdown(decision));
  else print(decisionText(decision, terminalStyle(), process.stdout.columns || undefined));
}
