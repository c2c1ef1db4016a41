import type { Command } from 'commander';
import { plainText } from '../../../core/text/escape.ts';
import type { TrustOptions } from './index.ts';
import { examples, formatOption, printResult } from '../../../cli/output.ts';
import { renderMerges, renderTrust } from './report.ts';

interface Flags extends TrustOptions {
  readonly format: 'text' | 'json';
  readonly merges?: boolean;
  readonly seed?: string;
}

export function registerTrust(program: Command): void {
  const trust = program
    .command('trust')
    .description("show how each agent's audited merges turned out")
    .option('--repo <repo>', 'only this repository: its URL, or owner/name')
    .option('--since <time>', 'only merges from this time on: 30d, 2027-01-31 or an ISO time')
    .option('--merges', 'list each merge with its agent and how that is known, or why it is not')
    .addOption(formatOption('text', 'json'))
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', examples('headlock trust --since 90d'))
    .action(showTrust);
  trust
    .command('pick')
    .description('choose an agent for the next task by Thompson sampling, and print its name')
    .argument('<candidates...>', 'each as HARNESS, HARNESS/MODEL or HARNESS/MODEL@CONFIG')
    .option('--seed <seed>', 'any text: the same seed and ledger give the same choice')
    .addHelpText('after', examples('headlock trust pick claude-code/opus codex/gpt-5 --seed task-41'))
    .action((candidates: string[], _own: unknown, pick: Command) => showPick(candidates, pick.optsWithGlobals()));
}

async function showTrust({ format, merges: isListing, ...options }: Flags): Promise<void> {
  const result = await (await import('./index.ts')).trust(process.env, options);
  await printResult(result, format, {
    text: (_, style) => (isListing ? renderMerges(result.merges, style) : renderTrust(result, style)),
    json: () => (isListing ? result : { ...result, merges: undefined }),
  });
}

async function showPick(candidates: readonly string[], { format, ...options }: Flags): Promise<void> {
  const picked = await (await import('./index.ts')).pickAgent(process.env, candidates, options);
  await printResult(picked, format, {
    text: ({ draws, pick }) => {
      for (const { candidate, cohort } of draws)
        if (cohort === null) console.error(plainText(`The ledger has no merge by ${candidate}, so it starts even.`));
      return plainText(pick);
    },
  });
}
