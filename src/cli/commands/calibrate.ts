import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { readYaml } from '../../core/document/yaml.ts';
import { HeadlockError } from '../../core/errors.ts';
import type { CalibrateFlags as Flags } from '../../features/hooks.ts';
import { FEATURES } from '../../features/index.ts';
import type { PolicyReport } from '../../gate/calibrate/index.ts';
import { readUserFile } from '../../system/files.ts';
import { EXIT, examples, formatOption, printResult } from '../output.ts';

const DEFAULT_CASES = '.headlock.cases.yml';
const MAX_FILE_MEGABYTES = 4;

export function registerCalibrate(program: Command): void {
  program
    .command('calibrate')
    .description('test that a policy allows good pull requests and blocks near misses')
    .argument('[file]', `cases, or an evaluator's candidates (default: ${DEFAULT_CASES}, else the last allowed merges)`)
    .option('--policy <file>', 'calibrate this policy')
    .option('--against <file>', 'show what the policy allows that this older one did not')
    .option('--repo <url>', "where past merges and base policies come from (default: this clone's repository)")
    .addOption(formatOption('text', 'json', 'junit'))
    .addHelpText('after', '\nExit codes: 0 calibrated, 1 not calibrated, 2 a usage error or an invalid file.')
    .addHelpText('after', examples('headlock calibrate examples/policies/agent-code.cases.yml'))
    .action(async (named: string | undefined, flags: Flags) => {
      const file = named ?? (existsSync(DEFAULT_CASES) ? DEFAULT_CASES : undefined);
      const isCalibrated = await (file === undefined ? fromMerges(flags) : fromFile(file, flags));
      process.exitCode = isCalibrated ? EXIT.ok : EXIT.hold;
    });
}

async function fromMerges(flags: Flags): Promise<boolean> {
  const { calibrateMerges } = await import('../../gate/calibrate/merges.ts');
  return printPolicyReport(await calibrateMerges({ ...flags, env: process.env }), flags);
}

async function fromFile(file: string, flags: Flags): Promise<boolean> {
  const document = readYaml(await readUserFile(file, MAX_FILE_MEGABYTES), file);
  const has = (key: string): boolean => Object.hasOwn(document.data ?? {}, key);
  for (const [key, load] of FEATURES.flatMap(({ calibrators = {} }) => Object.entries(calibrators)))
    if (has(key)) return (await load()).calibrate(file, document, flags);
  if (has('rules'))
    throw new HeadlockError(`${file} is a policy, not a file of cases.`, `Run: headlock calibrate --policy ${file}`);
  if (has('evidence'))
    throw new HeadlockError(
      `${file} is saved evidence, not a file of cases.`,
      `Name it in one: { version: 1, cases: [{ name: Saved, evidence: ${file}, expect: allow }] }`,
    );
  const { calibrateCases } = await import('../../gate/calibrate/index.ts');
  return printPolicyReport(await calibrateCases(file, document, { ...flags, env: process.env }), flags);
}

async function printPolicyReport(report: PolicyReport, { format }: Flags): Promise<boolean> {
  const { calibrationJunit, calibrationText, GRANTS_NOTHING } = await import('../../gate/calibrate/report.ts');
  await printResult(report, format, {
    text: calibrationText,
    json: () => ({ ...report, notice: GRANTS_NOTHING }),
    junit: calibrationJunit,
  });
  return report.calibrated;
}
