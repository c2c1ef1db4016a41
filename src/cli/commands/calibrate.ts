import type { Command } from 'commander';
import { readYaml } from '../../core/document/yaml.ts';
import { HeadlockError } from '../../core/errors.ts';
import { plainText } from '../../core/text/escape.ts';
import { readUserFile } from '../../jobs/files.ts';
import { EXIT, examples, formatOption, print, printJson, terminalStyle, withProgress } from '../output.ts';

interface Flags {
  readonly format: 'text' | 'json';
  readonly decoys?: boolean;
}

export function registerCalibrate(program: Command): void {
  program
    .command('calibrate')
    .description('prove that a gate tells the real thing from a near miss')
    .argument('[file]', "an evaluator's candidates")
    .option('--decoys', 'for an evaluator: also try decoys made from its transition')
    .addOption(formatOption('text', 'json'))
    .addHelpText('after', '\nExit codes: 0 calibrated, 1 not calibrated, 2 a wrong call or file.')
    .addHelpText('after', examples('headlock calibrate examples/evaluator/calibrate.yml'))
    .action(async (file: string | undefined, flags: Flags) => {
      if (file !== undefined && (await hasCandidates(file))) return calibrateEvaluator(file, flags);
      throw new HeadlockError('There is nothing to calibrate.', 'Give a file that lists "candidates".');
    });
}

async function hasCandidates(file: string): Promise<boolean> {
  const { data } = readYaml(await readUserFile(file, 4), file);
  return typeof data === 'object' && data !== null && 'candidates' in data;
}

async function calibrateEvaluator(file: string, { format, decoys }: Flags): Promise<void> {
  const job = await import('../../jobs/calibrate/evaluator/index.ts');
  const report = await withProgress((show) =>
    job.calibrateEvaluator(file, { decoys, onCandidate: (id) => show(plainText(`Trying ${id}`)) }),
  );
  if (format === 'json') printJson(report);
  else print((await import('../../reports/evaluator.ts')).evaluatorText(report, terminalStyle()));
  process.exitCode = report.calibrated ? EXIT.ok : EXIT.hold;
}
