import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { formatProblem } from '../../core/document/problems.ts';
import { HeadlockError } from '../../core/errors.ts';
import { plainText } from '../../core/text/escape.ts';
import { shortSha } from '../../core/text/phrases.ts';
import { policyNameIn } from '../../gate/policy/find.ts';
import { lintFile } from '../../gate/policy/lint.ts';
import type { PinOptions } from '../../gate/policy/pin.ts';
import { collect, EXIT, examples, formatOption, printResult, type TextOrJson } from '../output.ts';
import { registerPolicyInit } from './policy-init.ts';

export function registerPolicy(program: Command): void {
  const policy = program
    .command('policy')
    .description('write, check and share policies')
    .addHelpText('after', examples('headlock policy lint .headlock.yml'));
  for (const register of [registerPolicyInit, registerLint, registerPin]) register(policy);
}

function registerLint(policy: Command): void {
  policy
    .command('lint')
    .description('find every mistake in a policy, a base policy or a Gemara artifact, offline')
    .argument('[file]', "the file to check, or the OpenSSF Baseline's folder", policyNameIn())
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock policy lint .headlock.yml'))
    .action(async (file: string, { format }: { format: TextOrJson }) => {
      const report = await lintFile(file);
      const lines = report.valid ? [`${file} is a valid ${report.kind}.`] : report.problems.map(formatProblem);
      await printResult(report, format, { text: () => plainLines(lines) });
      process.exitCode = report.valid ? EXIT.ok : EXIT.error;
    });
}

function registerPin(policy: Command): void {
  policy
    .command('pin')
    .description('add a base policy to "extends", or move pins to the tips of their default branches')
    .argument('[repo]', "the base policy's repository: its URL, or owner/name (default: every entry)")
    .argument('[path]', "the base policy's path; it is added if it is new")
    .option('--file <file>', 'the policy to edit', policyNameIn())
    .option('--commit <sha>', 'pin this commit in place of the tip')
    .option('--catalog <path>', "a Gemara catalog in the base policy's repository; may be repeated", collect)
    .option('--forge <url>', "any repository's URL on the forge (default: this clone's remote)")
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', examples('headlock policy pin acme/policies agents.yml', 'headlock policy pin'))
    .action(async (repo: string | undefined, path: string | undefined, flags: PinOptions & { format: TextOrJson }) => {
      const { pinPolicy } = await import('../../gate/policy/pin.ts');
      const named = repo && !path && /\.(ya?ml|json)$/.test(repo) ? { file: repo } : { repo, path };
      if (named.file && !existsSync(named.file))
        throw new HeadlockError(
          `There is no policy ${named.file} here.`,
          'To add a base policy, give its repository and its path separately: headlock policy pin REPO PATH',
        );
      const report = await pinPolicy({ ...flags, ...named, env: process.env });
      const lines = [
        ...report.pins.map((pin) => `${pin.change.padEnd(10)} ${pin.repo}:${pin.path} at ${shortSha(pin.commit)}`),
        ...report.todo.map(({ message, next }) => `To do: ${message} ${next}`),
      ];
      await printResult(report, flags.format, { text: () => plainLines(lines) });
    });
}

function plainLines(lines: readonly string[]): string {
  return lines.map(plainText).join('\n');
}
