// Reads MLflow, and only the server that the operator names: a policy has no way to name one.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import { HeadlockError } from '../../../core/errors.ts';
import { parseWebUrl } from '../../../forges/urls.ts';
import type { Tally } from '../core/evidence.ts';
import type { Mlflow, Population } from '../core/rule/options.ts';
import type { Instant } from '../../../core/time.ts';
import { credentialIn } from '../../../forges/credentials.ts';
import { HttpClient, parseJson } from '../../../forges/http/client.ts';
import { type Environment, timeoutOf } from '../../../forges/site.ts';
import { Counter } from '../scores/counter.ts';
import { rowsOfTrace, TracePage } from '../scores/mlflow.ts';

/** MLflow refuses a larger page. */
const PAGE = 500;
const MAX_TRACES = 200_000;
/** A full last page still names a next one, which is empty. */
const MAX_PAGES = MAX_TRACES / PAGE + 1;

const Experiment = z.object({ experiment: z.object({ experiment_id: z.string(), lifecycle_stage: z.string() }) });

export async function tallyMlflow(
  settings: Mlflow,
  population: Population,
  until: Instant,
  env: Environment,
): Promise<Tally> {
  const http = connectMlflow(env);
  const search = {
    locations: [{ type: 'MLFLOW_EXPERIMENT', mlflow_experiment: await findExperiment(http, settings.experiment) }],
    filter: `trace.timestamp_ms >= ${Math.max(Math.floor(Date.parse(until) - population.windowMs), 0)}`,
    // Pages are offsets. Oldest first, a trace that arrives meanwhile moves no other.
    order_by: ['timestamp_ms ASC'],
    max_results: PAGE,
  };
  const counter = new Counter(population, until);
  const digest = createHash('sha256');
  let traces = 0;
  let token: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const request = { method: 'POST', body: { ...search, page_token: token } };
    const page = await http.read('/api/3.0/mlflow/traces/search', request, (answer) => parseJson(answer, TracePage));
    traces += page.traces.length;
    if (traces > MAX_TRACES) break;
    digest.update(JSON.stringify(page.traces));
    for (const row of page.traces.flatMap((trace) => rowsOfTrace(trace, settings))) counter.add(row);
    token = page.next_page_token;
    if (token) continue;
    const name = `${settings.assessment} in the MLflow experiment ${settings.experiment} on ${http.host}`;
    return counter.finish({ name, commit: null, sha256: digest.digest('hex') });
  }
  throw new HeadlockError(
    `the window holds over ${MAX_TRACES.toLocaleString('en')} traces, or ${MAX_PAGES} pages of them.`,
    'Shorten the window.',
  );
}

/** A search of an experiment that does not exist would only be empty. */
async function findExperiment(http: HttpClient, idOrName: string): Promise<{ experiment_id: string }> {
  const query = /^\d+$/.test(idOrName) ? 'get?experiment_id' : 'get-by-name?experiment_name';
  const path = `/api/2.0/mlflow/experiments/${query}=${encodeURIComponent(idOrName)}`;
  const { experiment_id, lifecycle_stage } = (await http.get(path, Experiment)).experiment;
  if (lifecycle_stage !== 'active') throw new HeadlockError('it was deleted.', 'Restore it.');
  return { experiment_id };
}

/** The variables are those of MLflow's own client, in its order. */
function connectMlflow(env: Environment): HttpClient {
  const uri = env.MLFLOW_TRACKING_URI?.trim() ?? '';
  if (!/^https?:\/\//i.test(uri))
    throw new HeadlockError("MLFLOW_TRACKING_URI is not set to the server's https:// URL.", 'Set it.');
  const { origin, pathname, username } = parseWebUrl(uri);
  if (username)
    throw new HeadlockError('MLFLOW_TRACKING_URI holds a login, which goes in MLFLOW_TRACKING_USERNAME.', 'Move it.');
  const { MLFLOW_TRACKING_USERNAME: user, MLFLOW_TRACKING_PASSWORD: password, MLFLOW_WORKSPACE: workspace } = env;
  const basic = user && password ? Buffer.from(`${user}:${password}`).toString('base64') : null;
  const credential = basic
    ? { token: basic, source: 'MLFLOW_TRACKING_PASSWORD' }
    : credentialIn(['MLFLOW_TRACKING_TOKEN'], env);
  return new HttpClient({
    baseUrl: origin + pathname.replace(/\/+$/, ''),
    headers: {
      ...(credential && { authorization: `${basic ? 'Basic' : 'Bearer'} ${credential.token}` }),
      // Without it, an experiment of the same name in the default workspace would answer.
      ...(workspace && { 'x-mlflow-workspace': encodeURIComponent(workspace) }),
    },
    credential: credential ?? { token: '', source: 'MLFLOW_TRACKING_TOKEN' },
    timeoutMs: timeoutOf(env),
  });
}
