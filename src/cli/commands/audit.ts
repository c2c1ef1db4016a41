import type { Command } from 'commander';
import { plainText } from '../../core/text/escape.ts';
import { FEATURE_FORMATS, featureRenderers } from '../extend.ts';
import { EXIT, examples, formatOption, parseDuration, printResult, withProgress } from '../output.ts';

interface Flags {
  readonly format: 'text' | 'json' | 'csv' | 'html';
  readonly since?: string;
  readonly policy?: string;
  readonly all?: boolean;
  readonly offline?: boolean;
  readonly timeout?: number;
}

export function registerAudit(program: Command): void {
  program
    .command('audit')
    .description('find pull requests that were merged with failing checks, too early or without review')
    .argument('[repos...]', "repositories' URLs (default: this clone's repository)")
    .option('--since <time>', 'merges from this time on: 30d, 2027-01-31 or an ISO time (default: 30d)')
    .option('--policy <file>', 'backtest: evaluate the same merges under a local policy, and show what differs')
    .option('--all', 'also every repository that was audited before')
    .option('--offline', 'read only the ledger')
    .option('--timeout <duration>', 'the longest pause for a rate limit (default: 65m)', parseDuration)
    .addOption(formatOption('text', 'json', 'csv', 'html', ...FEATURE_FORMATS))
    .addHelpText(
      'after',
      '\nExit codes: 0 every merge is clean, 1 some are premature or unknown, 2 a usage error or an unfinished audit.',
    )
    .addHelpText(
      'after',
      examples(
        'headlock audit https://github.com/OWNER/REPO --since 90d',
        'headlock audit --all --format html > audit.html',
        'headlock audit --all --offline --policy stricter.yml',
      ),
    )
    .action(async (targets: string[], { format, timeout, ...flags }: Flags) => {
      const { audit } = await import('../../audit/index.ts');
      const report = await withProgress((show) => {
        show('Listing merges');
        return audit(targets, {
          ...flags,
          timeoutMs: timeout,
          onProgress: ({ repo, done, total }) => show(plainText(`${repo}: ${done} of ${total} merges`)),
          // Printed without a terminal too, or a CI log would be silent for an hour.
          onPause: (until) => console.error(`headlock: A rate limit is reached. The audit goes on at ${until}.`),
        });
      });
      await printResult(report, format, {
        text: async (_, style) => (await import('../../audit/reports/text.ts')).auditText(report, style),
        csv: async () => (await import('../../audit/reports/csv.ts')).auditCsv(report),
        html: async () => (await import('../../audit/reports/html.ts')).auditHtml(report),
        ...featureRenderers((added) => added.formatAudit(report)),
      });
      for (const { repo, message, next } of report.problems)
        console.error(`headlock: ${plainText(`${repo}: ${message}`)}\n  ${plainText(next)}`);
      const isClean = report.counts.clean === report.merges.length;
      process.exitCode = report.problems.length > 0 ? EXIT.error : isClean ? EXIT.ok : EXIT.hold;
    });
}
