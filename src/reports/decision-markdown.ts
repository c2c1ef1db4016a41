import type { Decision } from '../core/decide.ts';
import { markdownText } from '../core/text/escape.ts';
import { shortSha } from '../core/text/phrases.ts';
import { describePolicy, type Row, rowsOf } from './rows.ts';

export function decisionMarkdown(decision: Decision): string {
  const { verdict, change, policy, retryAt } = decision;
  return [
    `### Headlock: ${verdict}`,
    '',
    `Change ${change.number} of ${markdownText(`${change.repo}: ${change.title}`)}`,
    '',
    `Head \`${shortSha(change.head)}\` into ${markdownText(`${change.base}, under ${describePolicy(policy)}`)}.`,
    '',
    ...rowsOf(decision).map(item),
    ...(retryAt ? ['', `This may change by itself at ${retryAt}.`] : []),
  ].join('\n');
}

function item({ depth, id, status, message, advice }: Row): string {
  const next = advice ? ` **Next:** ${markdownText(advice.next)} (\`${advice.code}\`)` : '';
  return `${'  '.repeat(depth)}- **${status}**${id && ` ${markdownText(id)}`}: ${markdownText(message)}${next}`;
}
