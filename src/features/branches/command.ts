import type { Command } from 'commander';
import { collect, EXIT, examples, formatOption, parseDuration, printResult, withProgress } from '../../cli/output.ts';
import { renderBranches } from './report.ts';

interface Flags {
  readonly delete?: boolean;
  readonly only?: string[];
  readonly except?: string[];
  readonly timeout?: number;
  readonly format: 'text' | 'json';
}

export function registerCommands(program: Command): void {
  program
    .command('branches')
    .description('say which branches are safe to delete and why, and delete those on request')
    .argument('[repo]', "the repository's URL (default: this clone's)")
    .option('--delete', "delete the integrated branches, with the writer's credential")
    .option('--only <glob>', 'look only at these branches; may be repeated', collect)
    .option('--except <glob>', 'leave these branches out; may be repeated', collect)
    .option('--timeout <duration>', 'the longest pause for a rate limit (default: 65m)', parseDuration)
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
      const { branches, needsAttention } = await import('./job/index.ts');
      // Reads that run concurrently hit the same limit.
      const announced = new Set<string>();
      const onPause = (until: string): void => {
        if (!announced.has(until)) console.error(`headlock: Rate limit reached. Resuming at ${until}.`);
        announced.add(until);
      };
      const result = await withProgress((onProgress) => branches(target, { ...flags, timeoutMs, onProgress, onPause }));
      await printResult(result, format, { text: renderBranches });
      process.exitCode = result.branches.some(needsAttention) ? EXIT.hold : EXIT.ok;
    });
}
