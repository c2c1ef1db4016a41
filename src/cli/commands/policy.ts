import type { Command } from 'commander';
import { formatProblem } from '../../core/document/problems.ts';
import { POLICY_PATH } from '../../core/policy/source.ts';
import { plainText } from '../../core/text/escape.ts';
import { EXIT, examples, formatOption, print, printJson } from '../output.ts';
import { registerPolicyInit } from './policy-init.ts';

export function registerPolicy(program: Command): void {
  const policy = program
    .command('policy')
    .description('write, check and share policies')
    .addHelpText('after', examples('headlock policy lint .headlock.yml'));
  registerPolicyInit(policy);

  policy
    .command('lint')
    .description('find every mistake in a policy file, offline')
    .argument('[file]', 'the file to check', POLICY_PATH)
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock policy lint .headlock.yml'))
    .action(async (file: string, { format }: { format: string }) => {
      const report = await (await import('../../jobs/policy/lint.ts')).lintFile(file);
      const lines = report.valid ? [`${file} is a valid ${report.kind}.`] : report.problems.map(formatProblem);
      if (format === 'json') printJson(report);
      else print(lines.map(plainText).join('\n'));
      process.exitCode = report.valid ? EXIT.ok : EXIT.error;
    });
}
