#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { HeadlockError, messageOf } from '../../../core/errors.ts';
import { plainText } from '../../../core/text/escape.ts';
import { countOf } from '../../../core/text/phrases.ts';
import { check, rebuildIndex } from '../memory/check.ts';
import { reportJson, reportText } from '../memory/report.ts';
import { refuseInside, seal, witness } from '../memory/seal.ts';

interface CheckOptions {
  readonly base?: string;
  readonly trust?: string;
  readonly witness?: string;
  readonly keyPins?: string;
  readonly json?: boolean;
}

const program = new Command('headlock-memory')
  .description('Checks a folder of Markdown notes, and keeps signed receipts of how it changes')
  .showHelpAfterError('Add --help to see the options and an example.')
  .exitOverride();

function command(name: string, description: string, example: string): Command {
  return program
    .command(name, { isDefault: name === 'check' })
    .description(description)
    .argument('<folder>', 'the folder of notes')
    .addHelpText('after', `\nExample:\n  headlock-memory ${name} ${example}`);
}

command('check', 'check the notes, their index and their receipts (the default)', 'memory --trust ../trust.yml')
  .option('--base <folder>', 'the notes before the change')
  .option('--trust <file>', 'the keys that you trust')
  .option('--witness <file>', "the witness's countersignature")
  .option('--key-pins <ids>', 'count only these keys of the trust file, with commas between them')
  .option('--json', 'print the form that `headlock verify` reads')
  .action(async (folder: string, options: CheckOptions) => {
    // The runner passes an empty argument for what its caller did not give.
    const vouched = {
      base: options.base || undefined,
      trust: options.trust || undefined,
      witness: options.witness || undefined,
      keyPins: options.keyPins?.split(',').filter(Boolean) ?? [],
    };
    if (vouched.trust) refuseInside(folder, vouched.trust, 'trust file');
    if (vouched.witness) refuseInside(folder, vouched.witness, 'witness file');
    const checked = await check(folder, vouched, folder === process.env.HEADLOCK_SNAPSHOT);
    console.log(options.json ? JSON.stringify(reportJson(checked)) : reportText(checked));
    process.exitCode = Object.values(checked.assessments).some(({ status }) => status === 'fail') ? 1 : 0;
  });

command('index', 'build the SQLite index from the notes', 'memory').action(async (folder: string) => {
  console.log(`Indexed ${countOf(await rebuildIndex(folder), 'note')}.`);
});

command(
  'seal',
  'record the notes in a signed receipt: first a baseline, then each transition',
  'memory --key ../me.key',
)
  .requiredOption('--key <file>', 'your private key, from `headlock keygen`')
  .option('--baseline', 'start afresh from the notes as they are, as after a key is revoked')
  .action(async (folder: string, { key, baseline = false }: { key: string; baseline?: boolean }) => {
    const receipt = await seal(folder, key, baseline);
    console.log(receipt ? `Sealed receipt ${receipt.seq}, a ${receipt.content.kind}.` : 'Already sealed.');
  });

command('witness', 'countersign the last receipt', 'memory --key ../witness.key --out ../witness.json')
  .requiredOption('--key <file>', 'a private key that signs no receipts')
  .requiredOption('--out <file>', 'the witness file; keep it, since it is how a rewritten history is noticed')
  .action(async (folder: string, { key, out }: { key: string; out: string }) => {
    console.log(`Witnessed receipt ${(await witness(folder, key, out)).seq}.`);
  });

program.parseAsync().catch((error: unknown) => {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  if (error instanceof CommanderError) return;
  const next = error instanceof HeadlockError ? error.next : 'Check the paths and their permissions.';
  console.error([`headlock-memory: ${messageOf(error)}`, next].map(plainText).join('\n  '));
});
