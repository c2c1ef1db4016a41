import type { Command } from 'commander';
import { commandNamed } from '../../cli/extend.ts';
import { collect, examples, print } from '../../cli/output.ts';
import { plainText } from '../../core/text/escape.ts';
import { policyNameIn } from '../../gate/policy/find.ts';
import type { ExportOptions } from './jobs/export.ts';
import type { ImportOptions } from './jobs/import.ts';
import type { Written } from './jobs/write.ts';

const OWNER = ['--owner <name>', 'who is accountable for the policy', 'Repository owners'] as const;

export function registerCommands(program: Command): void {
  const policy = commandNamed(program, 'policy');
  registerExport(policy);
  registerImport(policy);
}

function registerExport(policy: Command): void {
  policy
    .command('export')
    .description('write a policy as a Gemara ControlCatalog and Policy')
    .argument('[file]', 'the policy or base policy', policyNameIn())
    .option('--out <folder>', 'where catalog.yaml and policy.yaml go', 'gemara')
    .option('--id <id>', "the Policy's id, which starts the id of each requirement", 'merge-policy')
    .option(...OWNER)
    .addHelpText('after', examples('headlock policy export .headlock.yml --out gemara'))
    .action(async (file: string, flags: ExportOptions) => {
      printWritten(await (await import('./jobs/export.ts')).exportFile(file, flags));
    });
}

function registerImport(policy: Command): void {
  policy
    .command('import')
    .description('write requirements of the OpenSSF Baseline, with rules, as a Gemara ControlCatalog and Policy')
    .argument('<folder>', 'a clone or copy of ossf/security-baseline')
    .argument('[ids...]', 'the requirements (default: all that Headlock has a rule for)')
    .option('--out <folder>', 'where catalog.yaml and policy.yaml go', 'openssf-baseline')
    .option('--tests <check>', 'a check that runs the test suite; may be repeated', collect)
    .option('--release <name>', "the Baseline's release (default: the clone's tag)")
    .option('--commit <sha>', "the Baseline's commit (default: the clone's)")
    .option(...OWNER)
    .addHelpText('after', examples('headlock policy import security-baseline OSPS-QA-03.01 OSPS-QA-07.01'))
    .action(async (folder: string, ids: string[], flags: ImportOptions) => {
      printWritten(await (await import('./jobs/import.ts')).importRequirements(folder, ids, flags));
    });
}

function printWritten({ files, notes }: Written): void {
  print([`Wrote ${files.join(' and ')}.`, ...notes].map(plainText).join('\n'));
}
