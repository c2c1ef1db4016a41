import { HeadlockError } from '../core/errors.ts';
import type { Evidence } from '../core/evidence/evidence.ts';
import { pathsMatching } from '../core/policy/conditions.ts';
import { listOf } from '../core/text/phrases.ts';
import { once } from './collecting.ts';
import { credentialIn, hasReadToken, openAppIn } from './credentials.ts';
import type { Credential } from './forge.ts';
import { ownHost } from './hosts.ts';
import { remembering } from './remembering.ts';
import type { Environment, Site } from './site.ts';
import { DEFAULT_FORGE, FORGES, forgeOf } from './table.ts';
import type { WritePurpose, Writer } from './writer.ts';

const TOKEN = 'HEADLOCK_WRITER_TOKEN';

export function hasWriterCredential(env: Environment): boolean {
  return [TOKEN, 'HEADLOCK_APP_ID', 'HEADLOCK_APP_KEY'].some((name) => env[name]?.trim());
}

export function noWriterCredential(): HeadlockError {
  return new HeadlockError(
    "Merging needs the writer's own credential, and the read token is never used instead.",
    `Set ${TOKEN}, or on GitHub HEADLOCK_APP_ID with HEADLOCK_APP_KEY.`,
  );
}

/** A writer that holds the writer's credential from the environment, or the one given. */
export async function connectWriter(site: Site, env: Environment, credential?: Credential): Promise<Writer> {
  const connection = { site, env, credential: credential ?? (await credentialSource(site, env)()) };
  return (await forgeOf(site).loadWriter()).openWriter(connection);
}

/** Connects at the first call, and again only once an App's token has been renewed. Null without a credential. */
export function writerFrom(site: Site, env: Environment): ((purpose: WritePurpose) => Promise<Writer>) | null {
  if (!hasWriterCredential(env)) return null;
  const credential = credentialSource(site, env);
  const connected = remembering((current: Credential) => connectWriter(site, env, current));
  return async (purpose) => connected(await credential(purpose));
}

export function credentialSource(site: Site, env: Environment): (purpose?: WritePurpose) => Promise<Credential> {
  const app = once(() => openAppIn(forgeOf(site), env, 'HEADLOCK_APP'));
  return async (purpose = 'write') => (await app())?.tokenFor(site, purpose) ?? writerToken(site, env);
}

/** Files that could not be listed may hold a workflow. */
export function purposeOf({ change, files }: Evidence): WritePurpose {
  const folder = forgeOf(change).guardedWorkflows;
  if (folder === null) return 'write';
  const mayChangeOne = !files.observed || pathsMatching(files.value, (path) => path.startsWith(folder)).length > 0;
  return mayChangeOne ? 'write-workflows' : 'write';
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
  const own = FORGES.flatMap(({ hosting }) => ownHost(hosting, env)?.host ?? []);
  if (own.length > 0) return [...new Set(own)];
  const [runner] = FORGES.flatMap(({ hosting }) => URL.parse(env[hosting.ciServerVariable] ?? '')?.host || []);
  if (runner) return [runner];
  const withToken = FORGES.filter((forge) => hasReadToken(forge, env));
  return (withToken.length > 0 ? withToken : [DEFAULT_FORGE]).flatMap(({ hosting }) => hosting.publicHost ?? []);
}
