// The evaluator's share of `headlock calibrate`.
import type { Command } from 'commander';
import { commandNamed } from '../../cli/extend.ts';
import { printResult, withProgress } from '../../cli/output.ts';
import type { ParsedYaml } from '../../core/document/yaml.ts';
import { HeadlockError } from '../../core/errors.ts';
import { plainText } from '../../core/text/escape.ts';
import type { CalibrateFlags } from '../hooks.ts';
import { evaluatorText } from './calibrate/report.ts';

export function registerCommands(program: Command): void {
  commandNamed(program, 'calibrate')
    .option('--decoys', 'for an evaluator: also try decoys made from its transition')
    .addHelpText('after', '  headlock calibrate examples/evaluator/calibrate.yml');
}

export async function calibrate(
  file: string,
  document: ParsedYaml,
  { format, decoys, policy, against, repo }: CalibrateFlags & { readonly decoys?: boolean },
): Promise<boolean> {
  if (format === 'junit' || (policy ?? against ?? repo) !== undefined) {
    throw new HeadlockError(
      `${file} calibrates an evaluator, and --policy, --against, --repo and JUnit are for a policy.`,
      'Leave them out.',
    );
  }
  const { calibrateEvaluator } = await import('./calibrate/index.ts');
  const report = await withProgress((show) =>
    calibrateEvaluator(file, document, { decoys, onCandidate: (id) => show(plainText(`Trying ${id}`)) }),
  );
  await printResult(report, format, { text: evaluatorText });
  return report.calibrated;
}
