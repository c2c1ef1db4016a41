// Runs the Action as a runner would, for an event that GitHub really sent.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { execa } from 'execa';
import { parse } from 'yaml';
import { cleanEnvironment, ROOT, scratchFile, scratchFolder } from '../support/cli.ts';

const EVENTS = createRequire(import.meta.url)('@octokit/webhooks-examples');

export const ACTION = parse(readFileSync(join(ROOT, 'action.yml'), 'utf8'));

/** A recorded payload, which `adapt` points at the test's own change. */
export function eventOf(name, adapt = () => {}, pick = () => true) {
  const payload = structuredClone(EVENTS.find((event) => event.name === name).examples.find(pick));
  adapt(payload);
  return { name, payload };
}

/** The `with` of the step that uses Headlock in an example workflow. */
export function inputsOf(example) {
  const [job] = Object.values(parse(readFileSync(join(ROOT, 'examples/actions', example), 'utf8')).jobs);
  return job.steps.find(({ uses }) => uses.includes('/headlock@')).with;
}

export async function runAction(options) {
  const { repoUrl, token = '', event, inputs: given = {}, env = {}, cwd = scratchFolder(), root = ROOT } = options;
  const [, server, repository] = /^(.+)\/([^/]+\/[^/]+)$/.exec(repoUrl);
  const evaluate = (text) =>
    String(text).replaceAll(/\$\{\{ (.+?) \}\}/g, (_, name) => (name === 'github.token' ? token : ''));
  const inputs = Object.entries(ACTION.inputs).map(([name, input]) => [
    `INPUT_${name.toUpperCase()}`,
    evaluate(given[name] ?? input.default ?? ''),
  ]);
  const runner = cleanEnvironment({
    GITHUB_SERVER_URL: server,
    GITHUB_REPOSITORY: repository,
    GITHUB_EVENT_NAME: event.name,
    GITHUB_EVENT_PATH: scratchFile('event.json', JSON.stringify(event.payload)),
    GITHUB_STEP_SUMMARY: scratchFile('summary', ''),
    GITHUB_OUTPUT: scratchFile('output', ''),
    RUNNER_TEMP: scratchFolder(),
    ...Object.fromEntries(inputs),
    ...env,
  });
  const { failed, all, durationMs } = await execa(options.node ?? process.execPath, [join(root, ACTION.runs.main)], {
    cwd,
    env: runner,
    extendEnv: false,
    reject: false,
    all: true,
  });
  const { verdict, folder } = parseEnv(readFileSync(runner.GITHUB_OUTPUT, 'utf8'));
  const summary = readFileSync(runner.GITHUB_STEP_SUMMARY, 'utf8');
  return { failed, log: all, verdict, summary, durationMs, has: (name) => existsSync(join(folder, name)) };
}

export const onPull = (name, { number }) => eventOf(name, (payload) => (payload.pull_request.number = number));

export const afterRun = ({ number }, adapt = () => {}) =>
  eventOf(
    'workflow_run',
    ({ workflow_run: run, repository }) => {
      Object.assign(run.pull_requests[0], { number, base: { repo: { id: repository.id } } });
      adapt(run);
    },
    ({ workflow_run: run }) => run.pull_requests.length === 1,
  );

export const SCHEDULE = { name: 'schedule', payload: { schedule: '7,22,37,52 * * * *' } };
