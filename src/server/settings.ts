import { HeadlockError } from '../core/errors.ts';
import type { Environment } from '../forges/site.ts';
import { hasWriterCredential, noWriterCredential } from '../forges/writers.ts';

export type Role = 'all' | 'gate' | 'writer';

export interface ServeOptions {
  readonly env: Environment;
  readonly role: Role;
  /** The address to listen on. */
  readonly host: string;
  readonly port: number;
  /** Where people reach the dashboard. */
  readonly url?: string;
  readonly sweepMs: number;
  /** URLs of repositories to sweep at once, before any event names them. */
  readonly repos: readonly string[];
}

export interface Settings extends ServeOptions {
  /** Takes webhooks, publishes statuses and shows the dashboard. */
  readonly gates: boolean;
  readonly writes: boolean;
  readonly webhookSecret: string;
  /** Null: no page or metric is shown. */
  readonly loginToken: string | null;
}

const MIN_TOKEN_LENGTH = 16;
const MAKE_ONE = 'Make one with: openssl rand -hex 32';

export function settingsOf(options: ServeOptions): Settings {
  const { env, role, sweepMs } = options;
  const writes = hasWriterCredential(env);
  const webhookSecret = env.HEADLOCK_WEBHOOK_SECRET?.trim() ?? '';
  const loginToken = env.HEADLOCK_DASHBOARD_TOKEN?.trim() || null;
  if (role === 'writer' && !writes) throw noWriterCredential();
  if (role === 'gate' && writes)
    throw new HeadlockError(
      "--role gate must not hold the writer's credential.",
      'Unset HEADLOCK_WRITER_TOKEN, HEADLOCK_APP_ID and HEADLOCK_APP_KEY. To read as an App, set HEADLOCK_READER_APP_ID and HEADLOCK_READER_APP_KEY.',
    );
  if (role !== 'writer' && !webhookSecret)
    throw new HeadlockError(
      'HEADLOCK_WEBHOOK_SECRET is not set.',
      `${MAKE_ONE}, and give the forge's webhook the same.`,
    );
  if (loginToken && loginToken.length < MIN_TOKEN_LENGTH)
    throw new HeadlockError(`HEADLOCK_DASHBOARD_TOKEN is shorter than ${MIN_TOKEN_LENGTH} characters.`, MAKE_ONE);
  if (loginToken === webhookSecret)
    throw new HeadlockError('HEADLOCK_DASHBOARD_TOKEN is the same as the webhook secret.', MAKE_ONE);
  if (!options.host.trim()) throw new HeadlockError('--host is empty.', 'Write it like 127.0.0.1, or 0.0.0.0.');
  if (sweepMs < 1000 || sweepMs > 86_400_000)
    throw new HeadlockError('--sweep is not between 1s and 1d.', 'Write it like 10m.');
  const url = options.url === undefined ? undefined : originOf(options.url);
  return { ...options, url, gates: role !== 'writer', writes, webhookSecret, loginToken };
}

function originOf(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new HeadlockError('--url is not a web address without a path.', 'Write it like https://headlock.example.com');
}
