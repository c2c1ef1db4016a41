import type { Command } from 'commander';
import type { LedgerListOptions } from '../../gate/ledger/index.ts';
import { renderEntry, renderKeyFiles, renderListing, renderMove, renderVerdict } from '../../gate/ledger/report.ts';
import type { VerifyOptions } from '../../gate/ledger/verify.ts';
import { wholeNumber } from '../numbers.ts';
import { collect, EXIT, examples, formatOption, print, printResult, type TextOrJson } from '../output.ts';

interface Formatted {
  readonly format: TextOrJson;
}

export function registerLedger(program: Command): void {
  const ledger = program
    .command('ledger')
    .description('read, verify and move the record of merges and audits')
    .addHelpText(
      'after',
      '\nHEADLOCK_LEDGER is a file path or a postgres:// URL. Default: a file in your state folder.',
    )
    .addHelpText('after', examples('headlock ledger list', 'headlock ledger verify'));
  for (const add of [addList, addShow, addVerify, addExport, addCheckpoint, addPull, addMove, addRebuild]) add(ledger);
  addKeygen(program);
}

function addList(ledger: Command): void {
  ledger
    .command('list')
    .description('list entries, newest first')
    .option('--kind <kind>', 'only this kind; may be repeated', collect)
    .option('--repo <repo>', 'only this repository: its URL, or owner/name')
    .option('--number <number>', 'only this pull request', wholeNumber)
    .option('--since <time>', 'only from this time on: 30d, 2027-01-31 or an ISO time')
    .option('--limit <count>', 'at most this many', wholeNumber, 50)
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock ledger list --repo acme/app --since 7d'))
    .action(async (options: LedgerListOptions & Formatted) => {
      const { listEntries } = await import('../../gate/ledger/index.ts');
      await printResult(await listEntries(process.env, options), options.format, { text: renderListing });
    });
}

function addShow(ledger: Command): void {
  ledger
    .command('show')
    .description('print one entry with its body')
    .argument('<seq>', 'its number in the ledger, as `list` shows it', wholeNumber)
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock ledger show 2'))
    .action(async (seq: number, options: Formatted) => {
      const { showEntry } = await import('../../gate/ledger/index.ts');
      await printResult(await showEntry(process.env, seq), options.format, { text: renderEntry });
    });
}

function addVerify(ledger: Command): void {
  ledger
    .command('verify')
    .description('check that no entry was edited, removed or reordered; exits 1 if one was')
    .argument('[file]', 'an export to check in place of the ledger')
    .option('--checkpoint <file>', 'signed checkpoints that the ledger must match; may be repeated', collect)
    .option('--key <file>', 'a public key trusted to sign checkpoints; may be repeated', collect)
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock ledger verify --checkpoint checkpoints.jsonl --key signing.key.pub'))
    .action(async (file: string | undefined, options: VerifyOptions & Formatted) => {
      const { verifyLedgerOrExport } = await import('../../gate/ledger/verify.ts');
      const verdict = await verifyLedgerOrExport(process.env, { ...options, file });
      process.exitCode = verdict.intact ? EXIT.ok : EXIT.hold;
      await printResult(verdict, options.format, { text: renderVerdict });
    });
}

function addExport(ledger: Command): void {
  ledger
    .command('export')
    .description('print the whole ledger as JSON Lines')
    .option('--out <file>', 'write a new private file instead')
    .addHelpText('after', examples('headlock ledger export --out ledger.jsonl'))
    .action(async ({ out }: { out?: string }) => {
      const { exportLedger } = await import('../../gate/ledger/index.ts');
      await exportLedger(process.env, out ?? process.stdout);
    });
}

function addCheckpoint(ledger: Command): void {
  ledger
    .command('checkpoint')
    .description('verify the ledger, then print its head, signed, to keep elsewhere')
    .option('--key <file>', 'the signing key (default: HEADLOCK_SIGNING_KEY, else the one in your state folder)')
    .addHelpText('after', examples('headlock ledger checkpoint --key signing.key >> checkpoints.jsonl'))
    .action(async ({ key }: { key?: string }) => {
      const { checkpointLedger } = await import('../../gate/ledger/index.ts');
      print(await checkpointLedger(process.env, key));
    });
}

function addPull(ledger: Command): void {
  ledger
    .command('pull')
    .description("copy the entries on a repository's ledger branch into this ledger, verified")
    .argument('[repo]', "the repository's URL (default: this clone's)")
    .requiredOption('--key <file>', "the writer's public key; may be repeated", collect)
    .option('--branch <name>', 'the branch', 'headlock/ledger')
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock ledger pull https://github.com/OWNER/REPO --key signing.key.pub'))
    .action(
      async (repo: string | undefined, { key, branch, format }: Formatted & { key: string[]; branch: string }) => {
        const { pullLedger } = await import('../../gate/ledger-branch/index.ts');
        const pulled = await pullLedger(repo, { env: process.env, branch, keys: key });
        await printResult(pulled, format, {
          text: ({ ledger: name, head }) => `${name} has all of ${branch}, up to entry ${head.seq}.`,
        });
      },
    );
}

function addRebuild(ledger: Command): void {
  ledger
    .command('rebuild')
    .description('verify the entries, then rebuild the summary of merges from them')
    .addHelpText('after', examples('headlock ledger rebuild'))
    .action(async () => {
      const { rebuildLedger } = await import('../../gate/ledger/index.ts');
      const rebuilt = await rebuildLedger(process.env);
      print(`${rebuilt.ledger} has a new summary, up to entry ${rebuilt.head.seq}.`);
    });
}

function addMove(ledger: Command): void {
  ledger
    .command('move')
    .description('move a SQLite ledger to PostgreSQL, whole and verified')
    .argument('<url>', 'the postgres:// URL; PGPASSWORD keeps the password off the command line')
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock ledger move postgres://headlock@localhost/headlock'))
    .action(async (url: string, options: Formatted) => {
      const { moveLedger } = await import('../../gate/ledger/index.ts');
      await printResult(await moveLedger(process.env, url), options.format, { text: renderMove });
    });
}

function addKeygen(program: Command): void {
  program
    .command('keygen')
    .description('make an Ed25519 key to sign receipts and checkpoints')
    .argument('[file]', 'where to write it, with FILE.pub beside it (default: your state folder)')
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock keygen signing.key'))
    .action(async (file: string | undefined, options: Formatted) => {
      const { generateKeyFiles } = await import('../../store/ledger-keys.ts');
      await printResult(await generateKeyFiles(file), options.format, { text: renderKeyFiles });
    });
}
