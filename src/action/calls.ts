// Turns the inputs and the event into calls of the command, each with only the secrets that it needs.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { HeadlockError } from '../core/errors.ts';
import type { Environment } from '../forges/site.ts';
import { changeUrl, parseRepoUrl } from '../forges/urls.ts';
import { locateLedger } from '../store/ledger/location.ts';
import { fetchEventNumbers, readEvent } from './event.ts';
import { choice, input, isOn, readerEnv, repositoryUrl, runner, serverUrl, temporaryFolder } from './job.ts';

/** On these, the forge runs the pull request's own copy of the workflow. */
const EDITABLE_EVENTS = /^(pull_request(?!_target$)|merge_group)/;

/** The workflow's own `env` may hold these too. */
const NO_WRITER = { HEADLOCK_WRITER_TOKEN: undefined, HEADLOCK_APP_ID: undefined, HEADLOCK_APP_KEY: undefined };

export interface CommandCall {
  readonly args: readonly string[];
  /** An empty value leaves the runner's variable as it is, and `undefined` removes it. */
  readonly env: Environment;
  /** Runs if the call ends in an error. */
  readonly onError?: CommandCall;
}

export interface Folders {
  /** The built files. */
  readonly dist: string;
  readonly out: string;
}

export function planCalls(folders: Folders): Promise<CommandCall[]> {
  return { check, merge, sweep, verify }[choice('command', ['check', 'merge', 'sweep', 'verify'])](folders);
}

const publishing = (): string[] => (isOn('publish') ? ['--publish'] : []);
const waiting = (): string[] => (input('wait') ? ['--wait', '--timeout', input('wait')] : []);

async function check(): Promise<CommandCall[]> {
  const options = [...publishing(), ...waiting()];
  const group = input('change') ? null : readEvent().merge_group;
  const targets = group
    ? [[repositoryUrl(), '--group', group.head_sha, '--base', group.base_ref]]
    : (await fetchUrls()).map((url) => [url]);
  const env = { ...readerEnv(), HEADLOCK_LEDGER: input('ledger') };
  return targets.map((target) => ({ env, args: ['check', ...target, ...options] }));
}

async function merge({ out }: Folders): Promise<CommandCall[]> {
  const env = writerEnv();
  return (await fetchUrls()).map((url, index) => {
    const receipt = join(out, index === 0 ? 'receipt.json' : `receipt-${index + 1}.json`);
    return { env, args: ['merge', url, '--receipt', receipt, ...publishing(), ...waiting()] };
  });
}

async function sweep(): Promise<CommandCall[]> {
  const env = writerEnv();
  const numbers = choice('scope', ['repository', 'event']) === 'event' ? await fetchNumbers() : null;
  return (numbers?.map((number) => ['--only', number]) ?? [[]]).map((only) => {
    const args = ['sweep', repositoryUrl(), ...only, ...publishing()];
    // A ledger or a key that cannot be used stops merges. It must not leave an outdated green status in place.
    const onlyPublish = {
      args,
      env: { ...readerEnv(), ...NO_WRITER, HEADLOCK_LEDGER: join(temporaryFolder(), 'ledger.db') },
    };
    return { env, args, ...(isOn('publish') && { onError: onlyPublish }) };
  });
}

async function verify({ dist, out }: Folders): Promise<CommandCall[]> {
  const defaults: Environment = { verifier: join(dist, 'headlock-memory.js') };
  const pins = ['policy', 'policy-sha256', 'verifier', 'verifier-sha256'].flatMap((name) => {
    const value = input(name) || defaults[name];
    return value ? [`--${name}`, value] : [];
  });
  const env = { HEADLOCK_SIGNING_KEY: input('signing-key') };
  return [{ env, args: ['verify', ...fetchRevisions(), ...pins, '--out', out] }];
}

async function fetchNumbers(): Promise<string[] | null> {
  const given = input('change');
  if (!given) return (await fetchEventNumbers())?.map(String) ?? null;
  if (/^[1-9]\d*$/.test(given)) return [given];
  throw new HeadlockError('The input change is not a number.', "Give the pull request's number.");
}

async function fetchUrls(): Promise<string[]> {
  const site = parseRepoUrl(repositoryUrl(), readerEnv());
  const numbers = await fetchNumbers();
  if (numbers) return numbers.map((number) => changeUrl(site, Number(number)));
  throw new HeadlockError(
    `This ${runner.GITHUB_EVENT_NAME} event names no pull request.`,
    'Set the input change, or use sweep.',
  );
}

function writerEnv(): Environment {
  if (EDITABLE_EVENTS.test(runner.GITHUB_EVENT_NAME ?? ''))
    throw new HeadlockError(
      `A pull request can edit a workflow that runs on ${runner.GITHUB_EVENT_NAME}, so the writer does not run there.`,
      'Use pull_request_target, workflow_run or schedule.',
    );
  if (!input('ledger-branch')) expectLastingLedger();
  return {
    ...readerEnv(),
    HEADLOCK_WRITER_TOKEN: input('writer-token'),
    HEADLOCK_APP_ID: input('app-id'),
    HEADLOCK_APP_KEY: input('app-key'),
    HEADLOCK_SIGNING_KEY: input('signing-key'),
    HEADLOCK_LEDGER: input('ledger') || runner.HEADLOCK_LEDGER || join(temporaryFolder(), 'ledger.db'),
    HEADLOCK_LEDGER_BRANCH: input('ledger-branch'),
  };
}

/** A file that the step would have to create may be one that was lost. */
function expectLastingLedger(): void {
  const setting = input('ledger') || runner.HEADLOCK_LEDGER;
  const { dialect, name } = locateLedger(setting);
  if (dialect === 'postgres' || (setting && runner.RUNNER_ENVIRONMENT !== 'github-hosted' && existsSync(name))) return;
  throw new HeadlockError(
    'With ledger-branch empty, the ledger would end with this job, and its receipts and hourly caps with it.',
    'Leave ledger-branch out, or give ledger a postgres:// URL or a file that exists on your own runner.',
  );
}

/** Fetches the event's commits into a bare repository, so that no file of the pull request is checked out. */
function fetchRevisions(): string[] {
  const { pull_request: pull, merge_group: group } = readEvent();
  const [base, head] = pull ? [pull.base.sha, pull.head.sha] : [group?.base_sha, group?.head_sha];
  if (!base || !head)
    throw new HeadlockError(
      'This event has no commits to verify.',
      'Use pull_request, pull_request_target or merge_group.',
    );
  const cwd = temporaryFolder();
  const env = {
    ...runner,
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `http.${serverUrl()}/.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${input('token')}`)}`,
  };
  const git = (...args: string[]): string => execFileSync('git', args, { cwd, env, encoding: 'utf8' }).trim();
  git('init', '--quiet', '--bare');
  git('fetch', '--quiet', '--no-tags', repositoryUrl(), `${base}:refs/heads/base`, `${head}:refs/heads/head`);
  return ['--repo', cwd, '--base', git('merge-base', base, head), '--head', head];
}
