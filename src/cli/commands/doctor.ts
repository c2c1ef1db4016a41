import type { Command } from 'commander';
import { EXIT, examples, formatOption, print, printJson, terminalStyle } from '../output.ts';

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .description('say what would make the gate a pretence, or leave it stuck')
    .argument('[repo]', "the repository's URL (default: this clone's)")
    .option('--policy <file>', "examine a local policy in place of the repository's")
    .addOption(formatOption('text', 'json'))
    .addHelpText(
      'after',
      '\nExit codes: 0 nothing found, 1 a problem or something unknown, 2 a wrong call or policy, or a repository that cannot be read.',
    )
    .addHelpText('after', examples('headlock doctor', 'headlock doctor https://github.com/OWNER/REPO'))
    .action(async (target: string | undefined, { format, policy }: { format: string; policy?: string }) => {
      const diagnosis = await (await import('../../gate/setup/doctor.ts')).diagnose(target, { policy });
      const { diagnosisText } = await import('../../gate/setup/report.ts');
      if (format === 'json') printJson(diagnosis);
      else print(diagnosisText(diagnosis, terminalStyle(), process.stdout.columns || undefined));
      const isInvalid = diagnosis.results.some(({ code }) => code === 'policy-invalid');
      process.exitCode = isInvalid ? EXIT.error : diagnosis.sound ? EXIT.ok : EXIT.hold;
    });
}
