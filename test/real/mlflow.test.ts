import { createServer } from 'node:http';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ago } from '../scores/rows.ts';
import { cleanEnvironment, headlock, scratchFolder } from '../support/cli.ts';
import { expectDecision, messagesOf, worldWith } from '../support/judging.ts';
import { until } from '../worlds/gitea/wait.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { listen } from '../worlds/loopback.ts';
import { tap } from '../worlds/tap.ts';

const AT = ago(1);
const SEARCH = /traces\/search/;
let forge, server, url;

beforeAll(async () => {
  const spare = await listen(createServer());
  await spare.close();
  url = spare.url;
  const flags = ['--host', '127.0.0.1', '--port', `${spare.port}`, '--workers', '1'];
  server = execa('mlflow', ['server', ...flags, '--backend-store-uri', 'sqlite:///mlflow.db'], {
    cwd: scratchFolder(),
    env: cleanEnvironment({ MLFLOW_DISABLE_TELEMETRY: 'true', MLFLOW_SERVER_ENABLE_JOB_EXECUTION: 'false' }),
    extendEnv: false,
    detached: true,
    stdio: 'ignore',
    reject: false,
  });
  forge = await startGitHub();
  await until('MLflow', () => fetch(`${url}/health`).catch(() => null));
});
afterAll(async () => {
  process.kill(-server.pid, 'SIGKILL');
  await Promise.all([server, forge.stop()]);
});

async function post(path, body) {
  const headers = { 'content-type': 'application/json' };
  const answer = await fetch(`${url}/api/${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}

const says = (value, fields = {}) => ({
  assessment_name: 'correct',
  source: { source_type: 'LLM_JUDGE', source_id: 'r7' },
  create_time: AT,
  last_update_time: AT,
  feedback: { value },
  ...fields,
});
const traces = (count, assessments, fields = {}) => Array.from({ length: count }, () => ({ assessments, ...fields }));

/** Gives the experiment's id and its traces as MLflow stored them. */
async function experiment(name, contents) {
  const { experiment_id } = await post('2.0/mlflow/experiments/create', { name });
  const trace_location = { type: 'MLFLOW_EXPERIMENT', mlflow_experiment: { experiment_id } };
  const stored = [];
  for (const [index, { assessments, ...fields }] of contents.entries()) {
    const trace_id = `tr-${experiment_id}-${index}`;
    const common = { trace_id, trace_location, request_time: AT, execution_duration: '1s', state: 'OK' };
    const trace_info = { ...common, ...fields, assessments: assessments.map((each) => ({ ...each, trace_id })) };
    stored.push((await post('3.0/mlflow/traces', { trace: { trace_info } })).trace.trace_info);
  }
  return { id: experiment_id, stored };
}

async function said(mlflow, { env = {}, ...options }, ...expected) {
  const rule = { mlflow: { assessment: 'correct', ...mlflow }, 'min-rate': 0.5, 'min-samples': 5, ...options };
  const world = await worldWith(forge, [{ id: 'record', 'track-record': rule }]);
  const args = ['check', (await world.open({ a: '' })).url, '--format', 'json'];
  const ran = await headlock(args, { env: { ...world.env, MLFLOW_TRACKING_URI: url, ...env } });
  return messagesOf(expectDecision(ran.json(), ...expected));
}

async function tapped(onTestFinished) {
  const proxy = await tap({ repoUrl: url, env: {}, writerEnv: {} });
  onTestFinished(() => proxy.stop());
  return { proxy, env: { MLFLOW_TRACKING_URI: proxy.url(url) } };
}

test('a full page is followed by an empty one, and a lost page holds', async ({ onTestFinished }) => {
  const { id } = await experiment('paged', [
    ...traces(500, [says(true)]),
    ...traces(20, [says(false)], { request_time: ago(10) }),
  ]);
  const { proxy, env } = await tapped(onTestFinished);
  expect(await said({ experiment: id }, { env }, 'allow')).toContain('500 of 520 passed');

  expect(await said({ experiment: id }, { env, window: '5d' }, 'allow')).toContain('500 of 500 passed');
  expect(JSON.parse(proxy.requests.at(-1).response.body)).toEqual({});

  proxy.fail(({ body }) => body.includes('page_token'), 'cut');
  await said({ experiment: id }, { env }, 'hold', 'evidence-unobserved');
});

test('an empty experiment is unknown, and a missing or deleted one is named', async () => {
  const { id } = await experiment('no traces', []);
  await said({ experiment: 'no traces' }, {}, 'hold', 'track-record-empty');
  expect(await said({ experiment: 'other' }, {}, 'hold', 'evidence-unobserved')).toContain('experiment other');
  await post('2.0/mlflow/experiments/delete', { experiment_id: id });
  expect(await said({ experiment: id }, {}, 'hold', 'evidence-unobserved')).toContain('it was deleted');
});

test('an override replaces a verdict, an error counts against the rate, and a gap is no pass', async () => {
  const { stored } = await experiment('mixed', [
    ...traces(2, [says(false)]),
    ...traces(9, [says('yes'), says(false, { assessment_name: 'polite' })]),
    ...traces(1, [says(null, { feedback: { error: { error_code: 'TIMEOUT', error_message: 'No answer.' } } })]),
    ...traces(9, [says(null, { feedback: undefined, expectation: { value: true } })]),
  ]);
  const [{ trace_id, assessments }] = stored;
  const override = {
    trace_id,
    overrides: assessments[0].assessment_id,
    source: { source_type: 'HUMAN', source_id: 'a' },
  };
  await post(`3.0/mlflow/traces/${trace_id}/assessments`, { assessment: says(true, override) });

  expect(await said({ experiment: 'mixed', sampled: true }, {}, 'allow')).toMatch(
    /^10 of 12 passed.*1 of 1 by human labels, 9 of 10 by model labels.*the judge gave an error/,
  );
  expect(await said({ experiment: 'mixed' }, {}, 'hold', 'track-record-incomplete')).toContain('Not judged: 9.');
});

test('a number needs min-value, and tags and the judge make cohorts', async () => {
  await experiment('scored', [
    ...traces(6, [says(4)], { tags: { agent: 'v2' } }),
    ...traces(6, [says(0)], { tags: { agent: 'v1' } }),
  ]);
  const scored = { experiment: 'scored', 'min-value': 4 };
  expect(await said({ experiment: 'scored' }, {}, 'hold', 'track-record-empty')).toContain('needs "min-value"');
  await said(scored, {}, 'hold', 'track-record-low');
  await said(scored, { cohort: { agent: 'v2', judge: 'r7' } }, 'allow');
  await said(scored, { cohort: { agent: 'v2', judge: 'r8' } }, 'hold', 'track-record-wrong-cohort');
});

test("the credential goes to the operator's server and to no other", async ({ onTestFinished }) => {
  await experiment('guarded', traces(6, [says(true)]));
  const [{ proxy, env }, { proxy: other }] = [await tapped(onTestFinished), await tapped(onTestFinished)];
  const sent = async (variables, ...expected) => {
    proxy.requests.length = 0;
    expect(await said({ experiment: 'guarded' }, { env: { ...env, ...variables } }, ...expected)).not.toContain(
      's3cret',
    );
    return [...new Set(proxy.requests.map(({ headers }) => headers.authorization))];
  };
  const token = { MLFLOW_TRACKING_TOKEN: 's3cret' };
  const login = { MLFLOW_TRACKING_USERNAME: 'gate', MLFLOW_TRACKING_PASSWORD: 's3cret' };
  expect(await sent({}, 'allow')).toEqual([undefined]);
  expect(await sent(token, 'allow')).toEqual(['Bearer s3cret']);
  expect(await sent({ ...token, ...login }, 'allow')).toEqual([`Basic ${btoa('gate:s3cret')}`]);
  // This server has no workspaces, and must not answer for one.
  await sent({ MLFLOW_WORKSPACE: 'team' }, 'hold', 'evidence-unobserved');
  expect(await sent({ ...token, MLFLOW_TRACKING_URI: '' }, 'hold', 'evidence-unobserved')).toEqual([]);

  proxy.fail(SEARCH, async (forward) => ({ ...(await forward()), status: 307, headers: { location: other.url(url) } }));
  await sent(token, 'hold', 'evidence-unobserved');
  expect(other.requests).toEqual([]);
});
