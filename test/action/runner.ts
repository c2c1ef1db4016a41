// Runs the steps of action.yml as a runner would, for an event that GitHub really sent.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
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

export async function runAction({ repoUrl, token = '', event, inputs: given = {}, env = {}, cwd = scratchFolder() }) {
  const [, server, repository] = /^(.+)\/([^/]+\/[^/]+)$/.exec(repoUrl);
  const known = { 'github.token': token, 'github.action_path': ROOT };
  const evaluate = (text) => String(text).replaceAll(/\$\{\{ (.+?) \}\}/g, (_, expression) => known[expression]);
  const inputs = Object.entries(ACTION.inputs).map(([name, input]) => [
    name,
    evaluate(given[name] ?? input.default ?? ''),
  ]);
  known['toJSON(inputs)'] = JSON.stringify(Object.fromEntries(inputs));
  const runner = cleanEnvironment({
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_SERVER_URL: server,
    GITHUB_REPOSITORY: repository,
    GITHUB_EVENT_NAME: event.name,
    GITHUB_EVENT_PATH: scratchFile('event.json', JSON.stringify(event.payload)),
    GITHUB_STEP_SUMMARY: scratchFile('summary', ''),
    GITHUB_OUTPUT: scratchFile('output', ''),
    RUNNER_TEMP: scratchFolder(),
    ...env,
  });
  let last;
  for (const step of ACTION.runs.steps) {
    const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, evaluate(value)]);
    last = await execa('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
      cwd: evaluate(step['working-directory'] ?? cwd),
      env: { ...runner, ...Object.fromEntries(own) },
      extendEnv: false,
      reject: false,
      all: true,
    });
    if (last.failed) break;
  }
  for (const [, name, value] of readFileSync(runner.GITHUB_OUTPUT, 'utf8').matchAll(/^(\w+)=(.*)$/gm))
    known[`steps.run.outputs.${name}`] = value;
  const [verdict, folder] = [ACTION.outputs.verdict, ACTION.outputs.folder].map(({ value }) => evaluate(value));
  const summary = readFileSync(runner.GITHUB_STEP_SUMMARY, 'utf8');
  return { failed: last.failed, log: last.all, verdict, summary, has: (name) => existsSync(join(folder, name)) };
}
