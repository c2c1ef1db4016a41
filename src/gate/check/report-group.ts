import type { GroupDecision } from '../../core/group/decide.ts';
import { markdownText } from '../../core/text/escape.ts';
import { countOf, shortSha } from '../../core/text/phrases.ts';
import { rulingMarkdown } from './report-markdown.ts';
import { rulingText } from './report-text.ts';
import { describePolicy } from './rows.ts';
import type { Style } from '../../system/style.ts';

function subjectOf({ head, changes }: GroupDecision): [title: string, detail: string] {
  const last = changes.at(-1);
  const where = last ? ` into ${last.change.base}, under ${describePolicy(last.policy)}` : '';
  return [`Merge group ${shortSha(head)}`, `${countOf(changes.length, 'pull request')}${where}`];
}

export function groupText(decision: GroupDecision, style: Style, width?: number): string {
  return rulingText(decision, subjectOf(decision), style, width);
}

export function groupMarkdown(decision: GroupDecision): string {
  return rulingMarkdown(decision, subjectOf(decision).map(markdownText));
}
