import type { Command } from 'commander';
import type { PublishRequest } from './job/publish.ts';
import { EXIT, examples, formatOption, printResult } from '../../cli/output.ts';
import { verifyMarkdown, verifyText } from './report.ts';

interface Options extends Omit<PublishRequest, 'keyPins'> {
  readonly keyPin?: string[];
  readonly format: 'text' | 'json' | 'markdown';
}

export function registerCommands(program: Command): void {
  program
    .command('verify')
    .description('run a pinned verifier on private snapshots of a base and a head')
    .requiredOption('--base <folder|revision>', 'the contents before the pull request')
    .requiredOption('--head <folder|revision>', 'the contents after it')
    .option('--repo <folder>', 'take base and head as revisions of this repository')
    .requiredOption('--policy <file>', 'the profile to meet and the steps to run')
    .requiredOption('--policy-sha256 <digest>', 'the digest that the policy must have')
    .requiredOption('--verifier <file>', 'the executable that each step runs')
    .requiredOption('--verifier-sha256 <digest>', 'the digest that the executable must have')
    .requiredOption('--out <folder>', 'where to write result.json and comment.md')
    .option('--trust <file>', 'the keys that you trust, from outside the contents')
    .option('--trust-sha256 <digest>', 'the digest that the trust file must have')
    .option('--witness <file>', "the witness's countersignature, from outside the contents")
    .option('--witness-sha256 <digest>', 'the digest that the witness file must have')
    .option('--key-pin <id...>', 'count only these keys of the trust file')
    .option('--key <file>', 'sign the result of a revision with this key (default: HEADLOCK_SIGNING_KEY)')
    .addOption(formatOption('text', 'json', 'markdown'))
    .addHelpText(
      'after',
      examples(
        'headlock verify --base main --head HEAD --policy verify.yml --policy-sha256 "$POLICY_PIN" \\\n' +
          '    --verifier ./check.sh --verifier-sha256 "$VERIFIER_PIN" --out verified',
      ),
    )
    .action(async ({ format, keyPin, ...request }: Options) => {
      const { verifyToFolder } = await import('./job/publish.ts');
      const { result, written } = await verifyToFolder({ ...request, keyPins: keyPin }, process.env, verifyMarkdown);
      await printResult(result, format, {
        text: (_, style) => verifyText(result, written, style),
        markdown: verifyMarkdown,
      });
      process.exitCode = result.verdict === 'pass' ? EXIT.ok : EXIT.hold;
    });
}
