import type { Decision, Ruling } from '../../core/decide.ts';
import { markdownText } from '../../core/text/escape.ts';
import { shortSha } from '../../core/text/phrases.ts';
import { describePolicy, type ResultRow, rowsOf } from './rows.ts';

export function decisionMarkdown(decision: Decision): string {
  const { change, policy } = decision;
  return rulingMarkdown(decision, [
    `Pull request ${change.number} of ${markdownText(`${change.repo}: ${change.title}`)}`,
    `Head \`${shortSha(change.head)}\` into ${markdownText(`${change.base}, under ${describePolicy(policy)}`)}.`,
  ]);
}

/** `subject` is paragraphs of Markdown that say what was judged. */
export function rulingMarkdown(ruling: Ruling, subject: readonly string[]): string {
  const { verdict, retryAt } = ruling;
  return [
    `### Headlock: ${verdict}`,
    ...subject,
    rowsOf(ruling).map(item).join('\n'),
    ...(retryAt ? [`This may change by itself at ${retryAt}.`] : []),
  ].join('\n\n');
}

function item({ depth, id, status, message, advice }: ResultRow): string {
  const next = advice ? ` **Next:** ${markdownText(advice.next)} (\`${advice.code}\`)` : '';
  return `${'  '.repeat(depth)}- **${status}**${id && ` ${markdownText(id)}`}: ${markdownText(message)}${next}`;
}
