// The Action's step: runs the calls, and hands the runner their report and the most severe verdict.
import { spawnSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HeadlockError, messageOf } from '../core/errors.ts';
import { plainText } from '../core/text/escape.ts';
import { type CommandCall, planCalls } from './calls.ts';
import { input, runner, temporaryFolder, variable } from './job.ts';

const BY_SEVERITY = ['error', 'hold', 'wait', 'allow'] as const;
type Verdict = (typeof BY_SEVERITY)[number];

const VERDICTS: Readonly<Record<number, Verdict>> = { 0: 'allow', 1: 'hold', 8: 'wait' };
const MAX_SUMMARY_CHARACTERS = 250_000;
const ERROR = { verdict: 'error', report: "### Headlock: error\n\nThe step's log says why.\n" } as const;
const NOTHING = '### Headlock: nothing to judge\n\nThis event is about no open pull request.\n';

const folders = { dist: import.meta.dirname, out: temporaryFolder() };

function run({ args, env, onError }: CommandCall): { verdict: Verdict; report: string } {
  const further = input('args')
    .split('\n')
    .flatMap((line) => line.trim() || []);
  const given = Object.fromEntries(Object.entries(env).filter(([, value]) => value !== ''));
  const { status, stdout } = spawnSync(
    process.execPath,
    [join(folders.dist, 'headlock.cjs'), ...args, ...further, '--format', 'markdown'],
    { env: { ...runner, ...given }, stdio: ['ignore', 'pipe', 'inherit'], encoding: 'utf8', maxBuffer: Infinity },
  );
  const verdict = VERDICTS[status ?? 2] ?? 'error';
  if (verdict === 'error' && onError) run(onError);
  return { verdict, report: stdout || ERROR.report };
}

const results = await (async () => (await planCalls(folders)).map(run))().catch((error: unknown) => {
  console.error(plainText(`headlock: ${messageOf(error)} ${error instanceof HeadlockError ? error.next : ''}`));
  return [ERROR];
});
const verdict = BY_SEVERITY.find((each) => results.some((result) => result.verdict === each)) ?? 'none';
const report = results.map((result) => result.report).join('\n') || NOTHING;

console.log(report);
writeFileSync(join(folders.out, 'report.md'), report);
if (runner.GITHUB_STEP_SUMMARY) appendFileSync(runner.GITHUB_STEP_SUMMARY, report.slice(0, MAX_SUMMARY_CHARACTERS));
appendFileSync(variable('GITHUB_OUTPUT'), `verdict=${verdict}\nfolder=${folders.out}\n`);
// A sweep with nothing to do has done its job. For a check, nothing judged is nothing allowed.
const passes = verdict === 'allow' || (verdict === 'none' && input('command').toLowerCase() === 'sweep');
process.exitCode = passes || input('advisory').toLowerCase() === 'true' ? 0 : 1;
