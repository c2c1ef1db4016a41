import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { formatProblem } from '../../core/document/problems.ts';
import { HeadlockError } from '../../core/errors.ts';
import { plainText } from '../../core/text/escape.ts';
import { shortSha } from '../../core/text/phrases.ts';
import type { ExportOptions } from '../../features/gemara/jobs/export.ts';
import type { ImportOptions } from '../../features/gemara/jobs/import.ts';
import { policyNameIn } from '../../gate/policy/find.ts';
import type { PinOptions } from '../../gate/policy/pin.ts';
import type { Written } from '../../features/gemara/jobs/write.ts';
import { EXIT, examples, formatOption, print, printJson } from '../output.ts';
import { registerPolicyInit } from './policy-init.ts';

const OWNER = ['--owner <name>', 'who is accountable for the policy', 'Repository owners'] as const;

const repeated = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export function registerPolicy(program: Command): void {
  const policy = program
    .command('policy')
    .description('write, check and share policies')
    .addHelpText('after', examples('headlock policy lint .headlock.yml'));
  for (const register of [registerPolicyInit, registerLint, registerPin, registerExport, registerImport])
    register(policy);
}

function registerLint(policy: Command): void {
  policy
    .command('lint')
    .description('find every mistake in a policy, a floor or a Gemara artifact, offline')
    .argument('[file]', "the file to check, or the OpenSSF Baseline's folder", policyNameIn())
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock policy lint .headlock.yml'))
    .action(async (file: string, { format }: { format: string }) => {
      const report = await (await import('../../gate/policy/lint.ts')).lintFile(file);
      const lines = report.valid ? [`${file} is a valid ${report.kind}.`] : report.problems.map(formatProblem);
      if (format === 'json') printJson(report);
      else printLines(lines);
      process.exitCode = report.valid ? EXIT.ok : EXIT.error;
    });
}

function registerPin(policy: Command): void {
  policy
    .command('pin')
    .description('add a floor to "extends", or move pins to the tips of their default branches')
    .argument('[repo]', "the floor's repository: its URL, or owner/name (default: every entry)")
    .argument('[path]', "the floor's path; it is added if it is new")
    .option('--file <file>', 'the policy to edit', policyNameIn())
    .option('--commit <sha>', 'pin this commit in place of the tip')
    .option('--catalog <path>', "a Gemara catalog in the floor's repository; may be repeated", repeated)
    .option('--forge <url>', "any repository's URL on the forge (default: this clone's remote)")
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock policy pin acme/policies agents.yml', 'headlock policy pin'))
    .action(async (repo: string | undefined, path: string | undefined, flags: PinOptions & { format: string }) => {
      const { pinPolicy } = await import('../../gate/policy/pin.ts');
      const named = repo && !path && /\.(ya?ml|json)$/.test(repo) ? { file: repo } : { repo, path };
      if (named.file && !existsSync(named.file))
        throw new HeadlockError(
          `There is no policy ${named.file} here.`,
          'To add a floor, give its repository and its path apart: headlock policy pin REPO PATH',
        );
      const report = await pinPolicy({ ...flags, ...named, env: process.env });
      if (flags.format === 'json') return printJson(report);
      printLines([
        ...report.pins.map((pin) => `${pin.change.padEnd(10)} ${pin.repo}:${pin.path} at ${shortSha(pin.commit)}`),
        ...report.todo.map(({ message, next }) => `To do: ${message} ${next}`),
      ]);
    });
}

function registerExport(policy: Command): void {
  policy
    .command('export')
    .description('write a policy as a Gemara ControlCatalog and Policy')
    .argument('[file]', 'the policy or floor', policyNameIn())
    .option('--out <folder>', 'where catalog.yaml and policy.yaml go', 'gemara')
    .option('--id <id>', "the Policy's id, which starts the id of each requirement", 'merge-policy')
    .option(...OWNER)
    .addHelpText('after', examples('headlock policy export .headlock.yml --out gemara'))
    .action(async (file: string, flags: ExportOptions) => {
      printWritten(await (await import('../../features/gemara/jobs/export.ts')).exportFile(file, flags));
    });
}

function registerImport(policy: Command): void {
  policy
    .command('import')
    .description('write requirements of the OpenSSF Baseline, with rules, as a Gemara ControlCatalog and Policy')
    .argument('<folder>', 'a clone or copy of ossf/security-baseline')
    .argument('[ids...]', 'the requirements (default: all that Headlock has a rule for)')
    .option('--out <folder>', 'where catalog.yaml and policy.yaml go', 'openssf-baseline')
    .option('--tests <check>', 'a check that runs the test suite; may be repeated', repeated)
    .option('--release <name>', "the Baseline's release (default: the clone's tag)")
    .option('--commit <sha>', "the Baseline's commit (default: the clone's)")
    .option(...OWNER)
    .addHelpText('after', examples('headlock policy import security-baseline OSPS-QA-03.01 OSPS-QA-07.01'))
    .action(async (folder: string, ids: string[], flags: ImportOptions) => {
      printWritten(await (await import('../../features/gemara/jobs/import.ts')).importRequirements(folder, ids, flags));
    });
}

function printWritten({ files, notes }: Written): void {
  printLines([`Wrote ${files.join(' and ')}.`, ...notes]);
}

function printLines(lines: readonly string[]): void {
  print(lines.map(plainText).join('\n'));
}
