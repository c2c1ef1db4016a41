import type { Connection } from '../forge.ts';
import { type ClientSettings, HttpClient, parseJson } from '../http/client.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { remembering } from '../remembering.ts';
import { timeoutOf } from '../site.ts';
import { Envelope, Failure, isRateLimit, isRefusal, isTooHeavy, plant, type Reported, UnknownField } from './answer.ts';
import { isGitHubCloud } from './cloud.ts';
import { openSelect, type RunQuery, type Select } from './shared-queries.ts';

export { at, Envelope, Failure, isRateLimit, take, tolerating, UnknownField } from './answer.ts';

export const ACTOR = '{ __typename login ... on Bot { databaseId } ... on User { databaseId } }';

export interface GitHubApi {
  readonly http: HttpClient;
  /** The REST path of the repository. */
  readonly repoPath: string;
  readonly restPath: string;
  readonly graphqlPath: string;
  /** The repository's owner and name, as a query's variables. */
  readonly repository: { readonly owner: string; readonly name: string };
  readonly query: RunQuery;
  readonly select: Select;
  /** For what many pull requests have in common. Under `withReuse`, each key is fetched once. */
  reuse<T>(key: string, fetch: () => Promise<T>): Promise<T>;
}

export function repositoryVariables(repo: string): GitHubApi['repository'] {
  const [owner = '', name = ''] = repo.split('/');
  return { owner, name };
}

export function openApi(
  { site, credential, env }: Connection,
  waitOutLimits?: ClientSettings['waitOutLimits'],
): GitHubApi {
  const { host } = new URL(site.baseUrl);
  const isCloud = isGitHubCloud(host);
  const http = new HttpClient({
    baseUrl: isCloud ? `https://api.${host}` : site.baseUrl,
    headers: {
      authorization: `Bearer ${credential.token}`,
      accept: 'application/vnd.github+json',
      'x-github-api-version': '2022-11-28',
    },
    credential,
    timeoutMs: timeoutOf(env),
    waitOutLimits,
  });
  const [restPath, graphqlPath] = isCloud ? ['', '/graphql'] : ['/api/v3', '/api/graphql'];
  const query: RunQuery = (text, variables, attempt) =>
    http.read(graphqlPath, { method: 'POST', body: { query: text, variables }, ...attempt }, (answer) => {
      const { data, errors } = parseJson(answer, Envelope);
      if (errors.some(isRateLimit)) throw http.rateLimited(answer);
      const shortage = errors.find(({ type }) => isTooHeavy(type));
      if (shortage && attempt?.canHalve) throw new Failure(shortage.type, http.quote(shortage.message)).toError();
      // An error with no path could be about anything.
      const general = errors.find(({ path }) => !path?.length) ?? (data ? undefined : errors[0]);
      if (general) throw queryError(general, http.quote(general.message));
      if (!data) throw unusableAnswer('GitHub could not answer: it sent no data');
      for (const { path, type, message } of errors) {
        // "Resource not accessible" alone does not say which permission is missing.
        const field =
          type === 'FORBIDDEN' ? ` (${path?.findLast((key) => typeof key === 'string' && key !== 'nodes')})` : '';
        plant(data, path ?? [], new Failure(type, http.quote(message + field)));
      }
      return data;
    });
  return {
    http,
    restPath,
    graphqlPath,
    repoPath: `${restPath}/repos/${site.repo}`,
    repository: repositoryVariables(site.repo),
    query,
    select: openSelect(query),
    reuse: (_key, fetch) => fetch(),
  };
}

/** For one sweep or audit. */
export function withReuse(api: GitHubApi): GitHubApi {
  const reuse = remembering(
    (_key: string, fetch: () => Promise<unknown>) => fetch(),
    (key) => key,
  );
  return { ...api, reuse: reuse as GitHubApi['reuse'] };
}

/** For an error that is about the whole query. */
function queryError({ type, extensions }: Reported, quoted: string): ForgeError {
  if (isRefusal(type)) return new Failure(type, quoted).toError();
  const message = `GitHub could not answer: ${quoted}`;
  if (extensions?.code === 'undefinedField') return new UnknownField(`${message}.`, extensions.fieldName);
  // GitHub gives a time-out neither a type nor a code.
  const tooHeavy = isTooHeavy(type) || (!type && !extensions?.code);
  return new ForgeError(`${message.replace(/\.$/, '')}.`, 'Try again.', { transient: true, tooHeavy });
}
