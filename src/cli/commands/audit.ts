import type { Command } from 'commander';
import { plainText } from '../../core/text/escape.ts';
import type { Audit } from '../../audit/report.ts';
import { FEATURE_FORMATS, loadFeatureFormat } from '../extend.ts';
import { EXIT, examples, formatOption, parseDuration, print, terminalStyle, withProgress } from '../output.ts';

const FORMATS = {
  text: async (report: Audit) => (await import('../../audit/reports/text.ts')).auditText(report, terminalStyle()),
  json: async (report: Audit) => JSON.stringify(report, null, 2),
  csv: async (report: Audit) => (await import('../../audit/reports/csv.ts')).auditCsv(report),
  html: async (report: Audit) => (await import('../../audit/reports/html.ts')).auditHtml(report),
};

interface Flags {
  readonly format: keyof typeof FORMATS;
  readonly since?: string;
  readonly policy?: string;
  readonly all?: boolean;
  readonly offline?: boolean;
  readonly timeout?: number;
}

export function registerAudit(program: Command): void {
  program
    .command('audit')
    .description('find the merges that landed red, early or unreviewed, as of the moment of each')
    .argument('[repos...]', "repositories' URLs (default: this clone's repository)")
    .option('--since <time>', 'merges from this time on: 30d, 2027-01-31 or an ISO time (default: 30d)')
    .option('--policy <file>', 'backtest: judge the same merges under a local policy, and show what flips')
    .option('--all', 'also every repository that the ledger holds an audit of')
    .option('--offline', 'read only the ledger')
    .option('--timeout <duration>', 'the longest pause for a rate limit (default: 65m)', parseDuration)
    .addOption(formatOption('text', 'json', 'csv', 'html', ...FEATURE_FORMATS))
    .addHelpText(
      'after',
      '\nExit codes: 0 every merge is clean, 1 some are premature or unknown, 2 a wrong call or an unfinished audit.',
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
          // Not mere progress: with no word of it, a job's log would show an hour of silence.
          onPause: (until) => console.error(`headlock: A rate limit is reached. The audit goes on at ${until}.`),
        });
      });
      const added = await loadFeatureFormat(format);
      print(added ? added.formatAudit(report) : await FORMATS[format](report));
      for (const { repo, message, next } of report.problems)
        console.error(`headlock: ${plainText(`${repo}: ${message}`)}\n  ${plainText(next)}`);
      const isClean = report.counts.clean === report.merges.length;
      process.exitCode = report.problems.length > 0 ? EXIT.error : isClean ? EXIT.ok : EXIT.hold;
    });
}
