// Opens the parts of a site's forge.
import { readCredential } from './credentials.ts';
import type { Connection, Credential, Reader } from './forge.ts';
import type { MergeHistory } from './history.ts';
import type { RepoInfo } from './repo-info.ts';
import type { RepoSettings } from './settings.ts';
import type { Environment, Site } from './site.ts';
import { forgeOf } from './table.ts';

/** A reader that holds the site's read token from the environment, or the credential given. */
export async function connect(site: Site, env: Environment, credential?: Credential): Promise<Reader> {
  const connection = { site, env, credential: credential ?? (await readCredential(site, env)) };
  return (await forgeOf(site).loadReader()).openReader(connection);
}

export async function connectHistory(connection: Connection): Promise<MergeHistory> {
  return (await forgeOf(connection.site).loadHistory()).openHistory(connection);
}

/** Throws ForgeError if the repository cannot be read at all. */
export async function connectSettings(connection: Connection): Promise<RepoSettings> {
  return (await forgeOf(connection.site).loadSettings()).openSettings(connection);
}

/** Without `id`, it goes by the site's name. */
export async function fetchRepoInfo(connection: Connection, id?: string): Promise<RepoInfo> {
  return (await forgeOf(connection.site).loadSettings()).fetchRepoInfo(connection, id);
}
