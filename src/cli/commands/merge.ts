import type { Command } from 'commander';
import { plainText } from '../../core/text/escape.ts';
import { mergeJson, mergeMarkdown, mergeText, sweepJson, sweepMarkdown, sweepText } from '../../gate/merge/report.ts';
import type { MergeRequest } from '../../gate/merge/run.ts';
import { receiptText, receiptVerdictText } from '../../gate/receipt/report.ts';
import { DECISION_FORMATS, type DecisionFormat, VERDICT_EXIT } from '../decision.ts';
import { featureRenderers } from '../extend.ts';
import { wholeNumber } from '../numbers.ts';
import {
  collect,
  EXIT,
  examples,
  formatOption,
  printResult,
  type TextOrJson,
  timeoutOption,
  withProgress,
} from '../output.ts';

interface Flags extends Omit<MergeRequest, 'env'> {
  readonly format: DecisionFormat;
  readonly timeout?: number;
  readonly receipt?: string;
}

export function registerMerge(program: Command): void {
  addMerge(program);
  addSweep(program);
  addReceipt(program);
}

function withWriterOptions(command: Command): Command {
  return command
    .option('--publish', 'also set the commit status "headlock", for a base that requires it')
    .option(
      '--key <file>',
      'the key that signs receipts (default: HEADLOCK_SIGNING_KEY, else one in your state folder)',
    )
    .option('--session <id>', "the agent's session, for the receipt (default: HEADLOCK_AGENT_SESSION)")
    .option('--harness <name>', "the agent's harness (default: HEADLOCK_AGENT_HARNESS)")
    .option('--model <name>', "the agent's model (default: HEADLOCK_AGENT_MODEL)")
    .addHelpText(
      'after',
      '\nThe writer has its own credential: HEADLOCK_WRITER_TOKEN, or HEADLOCK_APP_ID with HEADLOCK_APP_KEY.',
    );
}

function addMerge(program: Command): void {
  withWriterOptions(program.command('merge'))
    .description('check a pull request again, and merge or enqueue that exact head if a grant allows it')
    .argument('[pull-request]', "a pull request's URL or number (default: this branch's)")
    .option('--wait', 'try again for as long as the answer is "wait"')
    .addOption(timeoutOption())
    .option('--receipt <file>', 'also write the receipt to this file')
    .addOption(formatOption(...DECISION_FORMATS))
    .addHelpText('after', 'Exit codes: 0 merged or queued, 1 not merged, 8 wait, 2 a usage error or an invalid policy.')
    .addHelpText('after', examples('headlock merge https://github.com/OWNER/REPO/pull/7 --wait'))
    .action(async (target: string | undefined, { format, timeout, receipt, ...flags }: Flags) => {
      const { merge, saveReceipt, verdictOfMerge } = await import('../../gate/merge/run.ts');
      const { result, judgement } = await withProgress((show) =>
        merge(target, {
          ...flags,
          env: process.env,
          timeoutMs: timeout,
          onWait: ({ results }) => show(plainText(`Waiting: ${results[0]?.message}`)),
        }),
      );
      process.exitCode = VERDICT_EXIT[verdictOfMerge(result)];
      await printResult(result, format, {
        text: mergeText,
        json: mergeJson,
        markdown: mergeMarkdown,
        ...featureRenderers((added) => added.formatMerge(result, judgement.policy)),
      });
      if (receipt !== undefined) await saveReceipt(receipt, result);
    });
}

function addSweep(program: Command): void {
  withWriterOptions(program.command('sweep'))
    .description('check every open pull request, merge the granted ones, and dequeue those that no longer qualify')
    .argument('[repo]', "the repository's URL (default: this clone's)")
    .option('--only <number>', 'sweep only this pull request', wholeNumber)
    .addOption(formatOption('text', 'json', 'markdown'))
    .addHelpText('after', 'Exit codes: 0 done, 1 something could not be read or done, 2 a usage error.')
    .addHelpText('after', examples('headlock sweep https://github.com/OWNER/REPO'))
    .action(async (target: string | undefined, { format, ...flags }: Flags) => {
      const { needsAttention, sweep } = await import('../../gate/sweep/run.ts');
      const swept = await withProgress((onProgress) => sweep(target, { ...flags, env: process.env, onProgress }));
      process.exitCode = needsAttention(swept) ? EXIT.hold : EXIT.ok;
      await printResult(swept, format, { text: sweepText, json: sweepJson, markdown: sweepMarkdown });
    });
}

function addReceipt(program: Command): void {
  const source = ['<receipt>', 'a file, or the number of a receipt in the ledger'] as const;
  const receipt = program
    .command('receipt')
    .description('read and verify the signed receipt of a merge')
    .addHelpText('after', examples('headlock receipt verify receipt.json --key signing.key.pub'));
  receipt
    .command('show')
    .description('print what a receipt says, without verifying it')
    .argument(...source)
    .option('--out <file>', 'also write its DSSE envelope to this file')
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock receipt show 3 --out receipt.json'))
    .action(async (from: string, { out, format }: { out?: string; format: TextOrJson }) => {
      const shown = await (await import('../../gate/receipt/index.ts')).showReceipt(from, process.env, out);
      await printResult(shown, format, { text: receiptText });
    });
  receipt
    .command('verify')
    .description('check the signature offline, then decide again and compare; exits 1 if either fails')
    .argument(...source)
    .option('--key <file>', 'a public key that you trust; required, and may be repeated', collect)
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock receipt verify receipt.json --key signing.key.pub'))
    .action(async (from: string, { key = [], format }: { key?: string[]; format: TextOrJson }) => {
      const verdict = await (await import('../../gate/receipt/index.ts')).verifyReceipt(from, key, process.env);
      process.exitCode = verdict.valid ? EXIT.ok : EXIT.hold;
      await printResult(verdict, format, { text: receiptVerdictText });
    });
}
