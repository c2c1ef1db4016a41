// Running git against a repository on a forge, with a token that goes nowhere else.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { truncated } from '../core/text/phrases.ts';
import { runBounded } from '../system/process.ts';
import { SYSTEM_PATH } from '../system/workspace.ts';
import type { Connection } from './forge.ts';
import { DEFAULT_TIMEOUT_MS } from './http/client.ts';
import { repoUrl, timeoutOf } from './site.ts';

/** A push or a fetch is several requests, and the server runs its hooks for every branch. */
const TIMEOUTS_A_TRANSFER = 4;
const OUTPUT_BYTES = 1024 * 1024;

export interface GitAnswer {
  readonly exitCode: number | null;
  readonly stdout: string;
  /** Git's error message on one line, safe to show. */
  readonly said: string;
}

export interface GitRemote {
  readonly url: string;
  /** Cuts git's text short, and takes the token out. */
  readonly quote: (text: string) => string;
  /** `home` is a private folder. */
  readonly run: (args: readonly string[], folders: { cwd: string; home: string }) => Promise<GitAnswer>;
}

export function gitRemote({ site, credential, env }: Connection, user: string): GitRemote {
  const url = `${repoUrl(site)}.git`;
  const basic = Buffer.from(`${user}:${credential.token}`).toString('base64');
  const quote = (text: string): string =>
    truncated(text.replaceAll(credential.token, '[token]').replaceAll(basic, '[token]').trim(), 300);

  /** Settings are passed in the environment, because other users can read a command line. */
  function environmentIn(home: string): Record<string, string> {
    const settings = Object.entries({
      'http.extraHeader': `Authorization: Basic ${basic}`,
      'http.followRedirects': 'false',
      'http.proxy': url.startsWith('https:') ? getProxyForUrl(url) : '',
      ...(env.NODE_EXTRA_CA_CERTS && { 'http.sslCAInfo': trustBundle(home, env.NODE_EXTRA_CA_CERTS) }),
    });
    return {
      PATH: process.env.PATH ?? SYSTEM_PATH,
      HOME: home,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_TERMINAL_PROMPT: '0',
      GIT_CONFIG_COUNT: String(settings.length),
      ...Object.fromEntries(
        settings.flatMap(([key, value], n) => [
          [`GIT_CONFIG_KEY_${n}`, key],
          [`GIT_CONFIG_VALUE_${n}`, value],
        ]),
      ),
    };
  }

  return {
    url,
    quote,
    async run(args, { cwd, home }) {
      const { exitCode, stdout, stderr, ending } = await runBounded('git', args, {
        cwd,
        env: environmentIn(home),
        timeMs: TIMEOUTS_A_TRANSFER * (timeoutOf(env) ?? DEFAULT_TIMEOUT_MS),
        outputBytes: OUTPUT_BYTES,
      });
      const said = quote(ending === 'exited' ? String(stderr).replace(/\s+/g, ' ') : ending);
      return { exitCode, stdout: String(stdout), said };
    },
  };
}

/** What Node trusts, as the one file that git takes. */
function trustBundle(folder: string, extraFile: string): string {
  const path = join(folder, 'trusted.pem');
  writeFileSync(path, [...rootCertificates, readFileSync(extraFile, 'utf8')].join('\n'));
  return path;
}
