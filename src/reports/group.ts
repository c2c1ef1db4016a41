import type { GroupDecision } from '../core/group/decide.ts';
import { markdownText, plainText } from '../core/text/escape.ts';
import { countOf, shortSha } from '../core/text/phrases.ts';
import { rulingMarkdown } from './decision-markdown.ts';
import { describePolicy, rowsOf } from './rows.ts';
import type { Style } from './style.ts';

function subjectOf({ head, changes }: GroupDecision): [title: string, detail: string] {
  const last = changes.at(-1);
  const where = last ? ` into ${last.change.base}, under ${describePolicy(last.policy)}` : '';
  return [`Merge group ${shortSha(head)}`, `${countOf(changes.length, 'change')}${where}`];
}

export function groupText(decision: GroupDecision, style: Style, _width?: number): string {
  const rows = rowsOf(decision).map(({ status, id, message, advice }) => [status, id, message, advice?.next ?? '']);
  const heading = `${style('bold', decision.verdict.toUpperCase())}  ${plainText(subjectOf(decision).join(': '))}`;
  return [heading, ...rows.map((row) => plainText(row.join('  ')))].join('\n');
}

export function groupMarkdown(decision: GroupDecision): string {
  return rulingMarkdown(decision, subjectOf(decision).map(markdownText));
}
