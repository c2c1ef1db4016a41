import { type Command, Option } from 'commander';
import type { RecordOptions } from './index.ts';
import { examples, formatOption, printResult, type TextOrJson } from '../../../cli/output.ts';
import { renderRecorded } from '../trust/report.ts';

export function registerRecord(program: Command): void {
  program
    .command('record')
    .description('store which agent merged a pull request, or import a file of merge records')
    .argument(
      '[target]',
      "a pull request's URL or number, a repository's URL, or a JSON Lines file (- for standard input)",
    )
    .option('--harness <name>', 'the program that ran the agent, such as claude-code')
    .option('--model <name>', "the agent's model")
    .option('--session <id>', "the agent's session")
    .option('--config <digest>', "a digest of the agent's configuration: a new one starts a new cohort")
    .addOption(new Option('--config-file <file>', 'take that digest from a file').conflicts('config'))
    .option('--commit <sha>', 'the merge commit')
    .option('--at <time>', 'when it merged (default: now)')
    .addOption(formatOption('text', 'json'))
    .addHelpText(
      'after',
      examples(
        'headlock record https://github.com/OWNER/REPO/pull/7 --harness claude-code --model opus --session 4f2a',
        'headlock record merges.jsonl',
      ),
    )
    .action(async (target: string | undefined, { format, ...options }: RecordOptions & { format: TextOrJson }) => {
      const recorded = await (await import('./index.ts')).record(target, options, process.env);
      await printResult(recorded, format, { text: renderRecorded });
    });
}
