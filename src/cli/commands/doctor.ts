import type { Command } from 'commander';
import { diagnosisText } from '../../gate/setup/report.ts';
import { EXIT, examples, formatOption, printResult, type TextOrJson } from '../output.ts';

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .description('find settings that let pull requests bypass the gate, or block them for good')
    .argument('[repo]', "the repository's URL (default: this clone's)")
    .option('--policy <file>', "examine a local policy in place of the repository's")
    .addOption(formatOption('text', 'json'))
    .addHelpText(
      'after',
      '\nExit codes: 0 nothing found, 1 a problem or something unknown, 2 a usage error, an invalid policy or an unreadable repository.',
    )
    .addHelpText('after', examples('headlock doctor', 'headlock doctor https://github.com/OWNER/REPO'))
    .action(async (target: string | undefined, { format, policy }: { format: TextOrJson; policy?: string }) => {
      const diagnosis = await (await import('../../gate/setup/doctor.ts')).diagnose(target, { policy });
      await printResult(diagnosis, format, { text: diagnosisText });
      const isInvalid = diagnosis.results.some(({ code }) => code === 'policy-invalid');
      process.exitCode = isInvalid ? EXIT.error : diagnosis.sound ? EXIT.ok : EXIT.hold;
    });
}
