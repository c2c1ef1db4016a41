import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { HeadlockError } from '../../core/errors.ts';
import { stateFolder } from '../../system/folders.ts';

/** `name` is safe to show: a path, or a URL without its credentials and options. */
export type Location =
  | { readonly dialect: 'sqlite'; readonly name: string }
  | { readonly dialect: 'postgres'; readonly name: string; readonly url: string };

const EXPECTED = 'Give a file path or postgres://USER:PASSWORD@HOST:PORT/DATABASE, with the password percent-encoded.';

/** No message quotes `setting`: even a mistyped one may hold a password. */
export function locateLedger(setting: string | undefined): Location {
  const text = setting?.trim();
  if (!text) return { dialect: 'sqlite', name: join(stateFolder(), 'ledger.db') };
  if (/^postgres(ql)?:\/\//i.test(text)) return locatePostgres(text);
  if (/:\/\/|^postgres(ql)?:|:.*@|\b(host|dbname|password) *=/i.test(text))
    throw new HeadlockError("The ledger's location is neither a file path nor a postgres:// URL.", EXPECTED);
  return { dialect: 'sqlite', name: resolve(text.replace(/^~(?=\/)/, homedir)) };
}

function locatePostgres(url: string): Location {
  const parsed = URL.canParse(url) ? new URL(url) : null;
  // An unescaped / ? or # in a password ends the host early, and the rest of the password would show as the path.
  if (!parsed || `${parsed.pathname}${parsed.search}${parsed.hash}`.includes('@'))
    throw new HeadlockError("The ledger's PostgreSQL URL is not valid.", EXPECTED);
  return { dialect: 'postgres', name: `postgres://${parsed.host}${parsed.pathname}`, url };
}
