import { HeadlockError } from '../core/errors.ts';
import type { ForgeName } from '../core/evidence/evidence.ts';
import { listOf } from '../core/text/phrases.ts';
import { once } from './collecting.ts';
import { type Credential, credentialIn } from './credentials.ts';
import type { Connection } from './forge.ts';
import { remembering } from './remembering.ts';
import { type Environment, HOSTING, ownHost, type Site } from './site.ts';
import type { WritePurpose, Writer } from './writer.ts';

const WRITERS: Readonly<Record<ForgeName, () => Promise<{ openWriter: (connection: Connection) => Writer }>>> = {
  github: () => import('./github/writer.ts'),
  gitlab: () => import('./gitlab/writer.ts'),
  gitea: () => import('./gitea/writer.ts'),
};

const TOKEN = 'HEADLOCK_WRITER_TOKEN';

export function hasWriterCredential(env: Environment): boolean {
  return [TOKEN, 'HEADLOCK_APP_ID', 'HEADLOCK_APP_KEY'].some((name) => env[name]?.trim());
}

export function noWriterCredential(): HeadlockError {
  return new HeadlockError(
    "Merging needs the writer's own credential, and the read token never stands in for it.",
    `Set ${TOKEN}, or on GitHub HEADLOCK_APP_ID with HEADLOCK_APP_KEY.`,
  );
}

/** A writer that holds the writer's credential from the environment, or the one given. */
export async function connectWriter(site: Site, env: Environment, credential?: Credential): Promise<Writer> {
  const connection = { site, env, credential: credential ?? (await credentialSource(site, env)()) };
  return (await WRITERS[site.forge]()).openWriter(connection);
}

/** Connects at the first call, and again only once an App's token has been renewed. Null without a credential. */
export function writerFrom(site: Site, env: Environment): ((purpose: WritePurpose) => Promise<Writer>) | null {
  if (!hasWriterCredential(env)) return null;
  const credential = credentialSource(site, env);
  const connected = remembering((current: Credential) => connectWriter(site, env, current));
  return async (purpose) => connected(await credential(purpose));
}

export function credentialSource(site: Site, env: Environment): (purpose?: WritePurpose) => Promise<Credential> {
  const isApp = site.forge === 'github' && (env.HEADLOCK_APP_ID?.trim() || env.HEADLOCK_APP_KEY?.trim());
  const app = once(async () => (await import('./github/app.ts')).openApp(env));
  return async (purpose = 'write') => (isApp ? (await app()).tokenFor(site, purpose) : writerToken(site, env));
}

function writerToken(site: Site, env: Environment): Credential {
  const credential = credentialIn([TOKEN], env);
  if (!credential) throw noWriterCredential();
  const { host } = new URL(site.baseUrl);
  const intended = writerHosts(env);
  if (intended.length === 1 && intended[0] === host) return credential;
  throw new HeadlockError(
    intended.length === 1
      ? `${TOKEN} is for ${intended[0]}, so it is not sent to ${host}.`
      : `${TOKEN} could be for any of ${listOf(intended)}, so it is not sent.`,
    `If it is for ${host}, set HEADLOCK_WRITER_HOST=${host}.`,
  );
}

/** The hosts that the token could be for. One variable serves every forge, so the rest of the environment must tell. */
function writerHosts(env: Environment): string[] {
  const named = env.HEADLOCK_WRITER_HOST?.trim();
  if (named) return [URL.parse(named.includes('://') ? named : `https://${named}`)?.host ?? named];
  const own = (Object.keys(HOSTING) as ForgeName[]).flatMap((forge) => ownHost(forge, env)?.host ?? []);
  if (own.length > 0) return [...new Set(own)];
  const runner = URL.parse(env.GITHUB_SERVER_URL ?? env.CI_SERVER_URL ?? '')?.host;
  if (runner) return [runner];
  if (!env.GITLAB_TOKEN) return ['github.com'];
  return env.GH_TOKEN || env.GITHUB_TOKEN ? ['github.com', 'gitlab.com'] : ['gitlab.com'];
}
