import type { Command } from 'commander';
import { plainText } from '../../core/text/escape.ts';
import { judge } from '../../jobs/check/run.ts';
import { DECISION_FORMATS, type DecisionFormat, printDecision, VERDICT_EXIT } from '../decision.ts';
import { examples, formatOption, timeoutOption, withProgress } from '../output.ts';

interface Flags {
  readonly format: DecisionFormat;
  readonly policy?: string;
  readonly save?: string;
  readonly wait?: boolean;
  readonly timeout?: number;
  readonly publish?: boolean;
}

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('say whether a change may merge, why not, and what to do next')
    .argument('[change]', "a change's URL or number, or a file of saved evidence (default: this branch's change)")
    .option('--policy <file>', "try a local policy in place of the repository's")
    .option('--save <file>', 'save the evidence with its policy, to replay offline')
    .option('--wait', 'read again until the verdict is no longer "wait"')
    .addOption(timeoutOption())
    .option('--publish', 'set the commit status "headlock" on the head, if it has changed')
    .addOption(formatOption(...DECISION_FORMATS))
    .addHelpText(
      'after',
      '\nExit codes: 0 allow, 1 hold, 8 wait, 2 a wrong call or policy, or a change that cannot be read.',
    )
    .addHelpText(
      'after',
      examples('headlock check https://github.com/OWNER/REPO/pull/7', 'headlock check examples/evidence/clean.json'),
    )
    .action(async (target: string | undefined, { format, timeout, ...flags }: Flags) => {
      const judgement = await withProgress((show) =>
        judge(target, {
          ...flags,
          timeoutMs: timeout,
          onWait: ({ results }) => show(plainText(`Waiting: ${results[0]?.message}`)),
        }),
      );
      await printDecision(judgement, format);
      process.exitCode = VERDICT_EXIT[judgement.decision.verdict];
    });
}
