// The Action's step: turns its inputs and the workflow's event into one call of the command.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const DIST = join(import.meta.dirname, '../dist');
const VERDICTS = { 0: 'allow', 1: 'hold', 8: 'wait' };
/** On these, GitHub runs the change's own copy of the workflow. */
const EDITABLE_EVENTS = ['pull_request', 'pull_request_review', 'pull_request_review_comment', 'merge_group'];
const MAX_SUMMARY_CHARACTERS = 250_000;

const { HEADLOCK_INPUTS, ...runner } = process.env;
const inputs = JSON.parse(HEADLOCK_INPUTS);
const event = JSON.parse(readFileSync(runner.GITHUB_EVENT_PATH, 'utf8'));
const repoUrl = `${runner.GITHUB_SERVER_URL}/${runner.GITHUB_REPOSITORY}`;
const folder = mkdtempSync(join(runner.RUNNER_TEMP, 'headlock-'));

const given = (settings) => Object.fromEntries(Object.entries(settings).filter(([, value]) => value));

function isOn(name) {
  const value = inputs[name].trim().toLowerCase();
  if (!['true', 'false', ''].includes(value)) throw new Error(`The input ${name} must be true or false.`);
  return value === 'true';
}

const publishing = () => (isOn('publish') ? ['--publish'] : []);
const waiting = () => (inputs.wait ? ['--wait', '--timeout', inputs.wait] : []);

function changeUrl() {
  const [ofRun, ...others] = event.workflow_run?.pull_requests ?? [];
  const named = event.pull_request ?? (event.issue?.pull_request && event.issue) ?? (others.length === 0 && ofRun);
  const number = inputs.change || named?.number;
  if (number) return `${repoUrl}/pull/${number}`;
  throw new Error(
    `This ${runner.GITHUB_EVENT_NAME} event names no single pull request. Set the input change, or use sweep.`,
  );
}

function readerEnv() {
  const isPublic = runner.GITHUB_SERVER_URL === 'https://github.com';
  const host = isPublic
    ? { GH_TOKEN: inputs.token }
    : { GH_HOST: runner.GITHUB_SERVER_URL, GH_ENTERPRISE_TOKEN: inputs.token };
  return { ...host, HEADLOCK_LEDGER: inputs.ledger };
}

function writerEnv() {
  if (EDITABLE_EVENTS.includes(runner.GITHUB_EVENT_NAME))
    throw new Error(
      `A change can edit a workflow that runs on ${runner.GITHUB_EVENT_NAME}, so the writer does not run there. Use workflow_run or schedule.`,
    );
  return {
    ...readerEnv(),
    HEADLOCK_WRITER_TOKEN: inputs['writer-token'],
    HEADLOCK_APP_ID: inputs['app-id'],
    HEADLOCK_APP_KEY: inputs['app-key'],
    HEADLOCK_SIGNING_KEY: inputs['signing-key'],
  };
}

/** Fetches the event's commits into a bare repository, so that no file of the change is checked out. */
function fetchRevisions() {
  const { pull_request: pull, merge_group: group } = event;
  const [base, head] = pull ? [pull.base.sha, pull.head.sha] : [group?.base_sha, group?.head_sha];
  if (!head) throw new Error('verify needs a pull_request, pull_request_target or merge_group event.');
  const repo = mkdtempSync(join(runner.RUNNER_TEMP, 'headlock-git-'));
  const env = {
    ...runner,
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `http.${runner.GITHUB_SERVER_URL}/.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${inputs.token}`)}`,
  };
  const git = (...args) => execFileSync('git', args, { cwd: repo, env, encoding: 'utf8' }).trim();
  git('init', '--quiet', '--bare');
  git('fetch', '--quiet', '--no-tags', repoUrl, `${base}:refs/heads/base`, `${head}:refs/heads/head`);
  return ['--repo', repo, '--base', git('merge-base', base, head), '--head', head];
}

/** Each gives the arguments, and only the secrets that the command needs. */
const CALLS = {
  check() {
    const group = inputs.change ? undefined : event.merge_group;
    const target = group ? [repoUrl, '--group', group.head_sha, '--base', group.base_ref] : [changeUrl()];
    return { env: readerEnv(), args: [...target, ...publishing(), ...waiting()] };
  },
  merge: () => ({
    env: writerEnv(),
    args: [changeUrl(), '--receipt', join(folder, 'receipt.json'), ...publishing(), ...waiting()],
  }),
  sweep: () => ({ env: writerEnv(), args: [repoUrl, ...publishing()] }),
  verify() {
    const settings = { ...inputs, verifier: inputs.verifier || join(DIST, 'headlock-memory.js') };
    const pins = ['policy', 'policy-sha256', 'verifier', 'verifier-sha256'].flatMap((name) =>
      settings[name] ? [`--${name}`, settings[name]] : [],
    );
    return {
      env: { HEADLOCK_SIGNING_KEY: inputs['signing-key'] },
      args: [...fetchRevisions(), ...pins, '--out', folder],
    };
  },
};

function run() {
  if (!Object.hasOwn(CALLS, inputs.command))
    throw new Error('The input command must be check, merge, sweep or verify.');
  const { env, args } = CALLS[inputs.command]();
  const further = inputs.args.split('\n').flatMap((line) => line.trim() || []);
  const { status, stdout } = spawnSync(
    process.execPath,
    [join(DIST, 'headlock.cjs'), inputs.command, ...args, ...further, '--format', 'markdown'],
    { env: { ...runner, ...given(env) }, stdio: ['ignore', 'pipe', 'inherit'], encoding: 'utf8', maxBuffer: Infinity },
  );
  return { verdict: VERDICTS[status] ?? 'error', report: stdout };
}

function attempt() {
  try {
    return run();
  } catch (error) {
    console.error(`headlock: ${error.message}`);
    return { verdict: 'error', report: '' };
  }
}

const { verdict, report: printed } = attempt();
const report = printed || "### Headlock: error\n\nThe step's log says why.\n";
console.log(report);
writeFileSync(join(folder, 'report.md'), report);
appendFileSync(runner.GITHUB_STEP_SUMMARY, report.slice(0, MAX_SUMMARY_CHARACTERS));
appendFileSync(runner.GITHUB_OUTPUT, `verdict=${verdict}\nfolder=${folder}\n`);
process.exitCode = verdict === 'allow' || inputs.advisory.trim().toLowerCase() === 'true' ? 0 : 1;
