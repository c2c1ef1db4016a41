import { type Command, Option } from 'commander';
import type { Ruling } from '../../core/decide.ts';
import { HeadlockError } from '../../core/errors.ts';
import { plainText } from '../../core/text/escape.ts';
import { groupMarkdown, groupText } from '../../gate/check/report-group.ts';
import { checkMarkdown, checkText, withLanding } from '../../gate/check/report-landing.ts';
import { judge } from '../../gate/check/run.ts';
import { DECISION_FORMATS, type DecisionFormat, VERDICT_EXIT } from '../decision.ts';
import { FEATURE_FORMATS, featureRenderers } from '../extend.ts';
import { examples, formatOption, printResult, timeoutOption, withProgress } from '../output.ts';

interface Flags {
  readonly format: DecisionFormat;
  readonly policy?: string;
  readonly save?: string;
  readonly wait?: boolean;
  readonly timeout?: number;
  readonly publish?: boolean;
  readonly group?: string;
  readonly base?: string;
}

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('say whether a pull request may merge, why not, and what to do next')
    .argument('[pull-request]', "a pull request's URL or number, or a file of saved evidence (default: this branch's)")
    .option('--policy <file>', "try a local policy in place of the repository's")
    .option('--save <file>', 'save the evidence with its policy, to replay offline')
    .option('--wait', 'read again until the verdict is no longer "wait"')
    .addOption(timeoutOption())
    .option('--publish', 'set the commit status "headlock" on the head, if it has changed')
    .addOption(
      new Option(
        '--group <commit>',
        "check a merge queue's commit; the argument is then the repository's URL",
      ).conflicts(['policy', 'save']),
    )
    .option('--base <branch>', 'with --group, the branch whose queue it is (default: the default branch)')
    .addOption(formatOption(...DECISION_FORMATS))
    .addHelpText(
      'after',
      '\nExit codes: 0 allow, 1 hold, 8 wait, 2 a usage error, an invalid policy or an unreadable pull request.',
    )
    .addHelpText(
      'after',
      examples('headlock check https://github.com/OWNER/REPO/pull/7', 'headlock check examples/evidence/clean.json'),
    )
    .action((target: string | undefined, flags: Flags) =>
      flags.group === undefined ? checkPullRequest(target, flags) : checkGroup(target, flags.group, flags),
    );
}

function waitOptions(
  { timeout }: Flags,
  show: (text: string) => void,
): { timeoutMs?: number; onWait: (ruling: Ruling) => void } {
  return { timeoutMs: timeout, onWait: ({ results }) => show(plainText(`Waiting: ${results[0]?.message}`)) };
}

async function checkPullRequest(target: string | undefined, flags: Flags): Promise<void> {
  if (flags.base !== undefined)
    throw new HeadlockError('--base goes with --group.', 'Leave it out: a pull request names its own base.');
  const onWithheld = (reason: string): void => console.error(plainText(`headlock: the status is not green. ${reason}`));
  const judgement = await withProgress((show) => judge(target, { ...flags, ...waitOptions(flags, show), onWithheld }));
  await printResult(await withLanding(judgement), flags.format, {
    text: checkText,
    markdown: checkMarkdown,
    ...featureRenderers((added) => added.formatCheck(judgement)),
  });
  process.exitCode = VERDICT_EXIT[judgement.decision.verdict];
}

async function checkGroup(target: string | undefined, commit: string, flags: Flags): Promise<void> {
  if (FEATURE_FORMATS.includes(flags.format))
    throw new HeadlockError(`A merge group has no ${flags.format} form.`, 'Use --format json.');
  const job = await import('../../gate/check/group.ts');
  const decision = await withProgress((show) =>
    job.checkGroup(target, commit, { ...flags, ...waitOptions(flags, show), env: process.env }),
  );
  await printResult(decision, flags.format, { text: groupText, markdown: groupMarkdown });
  process.exitCode = VERDICT_EXIT[decision.verdict];
}
