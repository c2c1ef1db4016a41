import * as z from 'zod';
import { messageOf } from '../../errors.ts';
import type { PartName } from '../../evidence/evidence.ts';
import { given } from '../../evidence/parts.ts';
import { unknownSize } from '../../policy/size.ts';
import { failed, type Outcome, passed, pending, unknown } from '../../result.ts';
import { truncated } from '../../text/phrases.ts';
import { assess, defineRule } from '../rule.ts';
import type { Expression } from './compile.ts';

const firstLine = (error: unknown): string => messageOf(error).split('\n', 1).join('');

const Options = z
  .string()
  .max(4000)
  .transform(async (source, context): Promise<Expression> => {
    const { compileExpression } = await import('./compile.ts');
    try {
      return compileExpression(source);
    } catch (error) {
      context.addIssue(`${firstLine(error)}\nSee the variables and their fields in docs/rules.md.`);
      return z.NEVER;
    }
  });

function partsOf({ variables }: Expression): PartName[] {
  return [...new Set([...variables.values()].flatMap(({ parts }) => parts))];
}

export const expr = defineRule({
  kind: 'expr',
  summary:
    'A CEL expression over the evidence is true. It is type-checked with the policy. `matches` takes a literal RE2 pattern.',
  options: Options,
  codes: {
    'expr-false': 'The expression is false.',
    'size-unknown':
      'The pull request reads `additions` or `deletions`, and the forge counted no lines in a file that changed.',
    'expr-error': 'The expression failed, as on an index out of range.',
  },
  needs: [],
  onCombinedCommit(expression) {
    if (!partsOf(expression).includes('checks')) return null;
    return {
      assess: (own, { evidence }): Outcome =>
        awaited(assess({ rule: expr, options: expression }, { ...own, evidence })),
      requiresChecks: false,
      coversCombinedDiff: false,
    };
  },
  demands: (expression) => ({ parts: partsOf(expression), countsLines: expression.countsLines }),
  assess: (expression, _facts, context) =>
    given(context.evidence, partsOf(expression), (facts) => {
      const unsized = expression.countsLines && unknownSize(facts.files);
      if (unsized) return unsized;
      const shown = truncated(expression.source.replace(/\s+/g, ' ').trim(), 200);
      try {
        return expression.evaluate(facts, context) === true
          ? passed(`True: ${shown}`)
          : failed('expr-false', `False: ${shown}`, 'Make the pull request meet that condition.');
      } catch (error) {
        return unknown(
          'expr-error',
          `Could not evaluate ${shown}: ${firstLine(error)}.`,
          'Fix the expression in the policy.',
        );
      }
    }),
});

/** An expression cannot tell a check that is yet to start from one that never will. */
function awaited(outcome: Outcome): Outcome {
  return outcome.status === 'failed'
    ? pending(
        outcome.code,
        `With the group's checks: ${outcome.message}`,
        "Wait for CI. It must also run on the merge queue's commits.",
      )
    : outcome;
}
