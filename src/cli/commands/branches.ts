import type { Command } from 'commander';
import {
  collect,
  EXIT,
  examples,
  formatOption,
  parseDuration,
  print,
  printJson,
  terminalStyle,
  withProgress,
} from '../output.ts';

interface Flags {
  readonly delete?: boolean;
  readonly only?: string[];
  readonly except?: string[];
  readonly timeout?: number;
  readonly format: 'text' | 'json';
}

export function registerBranches(program: Command): void {
  program
    .command('branches')
    .description('say which branches are safe to delete and why, and delete those on request')
    .argument('[repo]', "the repository's URL (default: this clone's)")
    .option('--delete', "delete the integrated branches, with the writer's credential")
    .option('--only <glob>', 'look only at these branches; may be repeated', collect)
    .option('--except <glob>', 'leave these branches out; may be repeated', collect)
    .option('--timeout <duration>', 'how long to wait for rate limits to end (default: 30m)', parseDuration)
    .addOption(formatOption('text', 'json'))
    .addHelpText(
      'after',
      '\nExit codes: 0, or 1 if a branch is unobserved, has stranded commits or could not be deleted.',
    )
    .addHelpText(
      'after',
      examples('headlock branches https://github.com/OWNER/REPO', "headlock branches --delete --except 'release/**'"),
    )
    .action(async (target: string | undefined, { format, timeout: timeoutMs, ...flags }: Flags) => {
      const { branches, needsAttention } = await import('../../jobs/branches/index.ts');
      const result = await withProgress((onProgress) =>
        branches(target, { ...flags, timeoutMs, onProgress, env: process.env }),
      );
      if (format === 'json') printJson(result);
      else print((await import('../../reports/branches.ts')).renderBranches(result, terminalStyle()));
      process.exitCode = result.branches.some(needsAttention) ? EXIT.hold : EXIT.ok;
    });
}
