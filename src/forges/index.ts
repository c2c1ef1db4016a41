import type { ForgeName } from '../core/evidence/evidence.ts';
import { type Credential, readCredential } from './credentials.ts';
import type { Connection, Reader } from './forge.ts';
import type { Environment, Site } from './site.ts';

const READERS: Readonly<Record<ForgeName, () => Promise<{ openReader: (connection: Connection) => Reader }>>> = {
  github: () => import('./github/reader.ts'),
  gitlab: () => import('./gitlab/reader.ts'),
  gitea: () => import('./gitea/reader.ts'),
};

/** A reader that holds the site's read token from the environment, or the credential given. */
export async function connect(site: Site, env: Environment, credential?: Credential): Promise<Reader> {
  const connection = { site, env, credential: credential ?? (await readCredential(site, env)) };
  return (await READERS[site.forge]()).openReader(connection);
}
