import type { Decision, Verdict } from '../core/decide.ts';
import { decisionMarkdown } from '../reports/decision-markdown.ts';
import { decisionText } from '../reports/decision-text.ts';
import { EXIT, print, printJson, terminalStyle } from './output.ts';

export const VERDICT_EXIT: Readonly<Record<Verdict, number>> = { allow: EXIT.ok, wait: EXIT.wait, hold: EXIT.hold };

export const DECISION_FORMATS = ['text', 'json', 'markdown'] as const;

export type DecisionFormat = (typeof DECISION_FORMATS)[number];

export async function printDecision(decision: Decision, format: DecisionFormat): Promise<void> {
  if (format === 'json') printJson(decision);
  else if (format === 'markdown') print(decisionMarkdown(decision));
  else print(decisionText(decision, terminalStyle(), process.stdout.columns || undefined));
}
