import type { Command } from 'commander';
import { isPolicyPath, POLICY_PATH } from '../../core/policy/source.ts';
import { plainText } from '../../core/text/escape.ts';
import { policyNameIn } from '../../gate/policy/find.ts';
import type { DraftedPolicy } from '../../gate/setup/init.ts';
import { EXIT, examples, formatOption, printResult, type TextOrJson } from '../output.ts';

export function registerPolicyInit(policy: Command): void {
  policy
    .command('init')
    .description("draft a shadow-mode policy from the repository's checks, rules and reviewers")
    .argument('[repo]', "the repository's URL (default: this clone's)")
    .option('--out <file>', 'a new file for the draft, or - to print it alone', policyNameIn())
    .addOption(formatOption('text', 'json'))
    .addHelpText(
      'after',
      '\nExit codes: 0 drafted, 1 drafted without something that could not be read, 2 a usage error, a file that exists, or a repository that cannot be read.',
    )
    .addHelpText(
      'after',
      examples('headlock policy init', 'headlock policy init https://github.com/OWNER/REPO --out -'),
    )
    .action(async (target: string | undefined, { format, out }: { format: TextOrJson; out: string }) => {
      const draft = await (await import('../../gate/setup/init.ts')).initPolicy(target, { out });
      process.exitCode = draft.unread.length > 0 ? EXIT.hold : EXIT.ok;
      await printResult(draft, format, { text: draftText });
    });
}

function draftText({ policy, file, branch, replaces }: DraftedPolicy): string {
  if (file === null) return policy;
  const steps = [
    `Wrote ${file}. Check each line marked "Guess", and try it with: headlock check --policy ${file}`,
    `It takes effect as ${isPolicyPath(file) ? file : POLICY_PATH} at the root of ${branch}${replaces ? ', in place of the policy that is there' : ''}.`,
  ];
  return [policy, ...steps.map(plainText)].join('\n');
}
