import * as z from 'zod';
import type { Part } from '../../core/evidence/part.ts';
import { observe } from '../collecting.ts';
import { parseJson } from '../http/client.ts';
import type { Environment, Site } from '../site.ts';
import { type GitHubApi, openApi } from './api.ts';
import { fetchAllItems } from './lists.ts';

/** Signs in as the App afresh, as a signature lasts only minutes. */
type SignIn = (site: Site) => Promise<GitHubApi>;

const Installation = z.object({ id: z.int(), suspended_at: z.string().nullish() });
const Minted = z.object({ token: z.string().min(1) });
const Listed = z
  .object({
    repositories: z.array(z.object({ full_name: z.string(), archived: z.boolean().optional() })),
  })
  .transform(({ repositories }) => repositories);

export async function* fetchInstalledRepositories(
  signIn: SignIn,
  site: Site,
  env: Environment,
): AsyncGenerator<Part<string[]>> {
  const asApp = await signIn(site);
  for (const { id, suspended_at } of await fetchAllItems(
    asApp,
    `${asApp.restPath}/app/installations`,
    z.array(Installation),
  ))
    if (!suspended_at) yield await observe(() => fetchRepositories(signIn, id, site, env));
}

async function fetchRepositories(signIn: SignIn, id: number, site: Site, env: Environment): Promise<string[]> {
  const { http: asApp, restPath } = await signIn(site);
  const request = { method: 'POST', body: { permissions: { metadata: 'read' } } };
  const { token } = await asApp.read(`${restPath}/app/installations/${id}/access_tokens`, request, (answer) =>
    parseJson(answer, Minted),
  );
  const api = openApi({ site, env, credential: { token, source: "the App's installation" } });
  const repositories = await fetchAllItems(api, `${restPath}/installation/repositories`, Listed);
  return repositories.filter(({ archived }) => !archived).map(({ full_name }) => full_name);
}
