// For a forge whose API deletes a branch wherever it points: git sends the expected commit, and the server checks it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { HeadlockError } from '../core/errors.ts';
import { truncated } from '../core/text/phrases.ts';
import { runGit } from '../system/git.ts';
import { runBounded } from '../system/process.ts';
import { SYSTEM_PATH, withWorkspace } from '../system/workspace.ts';
import type { BranchRemover } from './branches.ts';
import type { Connection } from './forge.ts';
import { DEFAULT_TIMEOUT_MS } from './http/client.ts';
import { repoUrl, timeoutOf } from './site.ts';
import type { WriteAnswer } from './writer.ts';

/** A push is several requests, and the server runs its hooks for every branch. */
const TIMEOUTS_A_PUSH = 4;
const OUTPUT_BYTES = 1024 * 1024;

export function openRemover({ site, credential, env }: Connection): BranchRemover {
  const url = `${repoUrl(site)}.git`;
  const basic = Buffer.from(`oauth2:${credential.token}`).toString('base64');
  const quote = (text: string): string =>
    truncated(text.replaceAll(credential.token, '[token]').replaceAll(basic, '[token]').trim(), 300);

  /** Settings go by the environment, which other users cannot read as they can a command line. */
  function environmentIn(folder: string): Record<string, string> {
    const settings = Object.entries({
      'http.extraHeader': `Authorization: Basic ${basic}`,
      'http.followRedirects': 'false',
      'http.proxy': url.startsWith('https:') ? getProxyForUrl(url) : '',
      ...(env.NODE_EXTRA_CA_CERTS && { 'http.sslCAInfo': trustBundle(folder, env.NODE_EXTRA_CA_CERTS) }),
    });
    return {
      PATH: process.env.PATH ?? SYSTEM_PATH,
      HOME: folder,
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

  return (branches) =>
    withWorkspace({}, async (workspace) => {
      const cwd = workspace.folder('push');
      const format = branches[0]?.tip.length === 64 ? 'sha256' : 'sha1';
      const made = await runGit(workspace, cwd, ['init', '--bare', '--template=', `--object-format=${format}`]);
      if (made.exitCode !== 0)
        throw new HeadlockError('Deleting a branch on this forge needs git.', 'Install git 2.31 or later.');

      const leases = branches.map(({ name, tip }) => `--force-with-lease=refs/heads/${name}:${tip}`);
      const deletions = branches.map(({ name }) => `:refs/heads/${name}`);
      const { stdout, stderr, ending } = await runBounded(
        'git',
        ['push', '--porcelain', ...leases, url, ...deletions],
        {
          cwd,
          env: environmentIn(workspace.root),
          timeMs: TIMEOUTS_A_PUSH * (timeoutOf(env) ?? DEFAULT_TIMEOUT_MS),
          outputBytes: OUTPUT_BYTES,
        },
      );
      const said = quote(ending === 'exited' ? String(stderr).replace(/\s+/g, ' ') : ending);
      if (said.includes('could not read Username'))
        throw new HeadlockError(
          `${new URL(url).host} refused the token in ${credential.source} for pushing.`,
          'Use a token that can write to the repository.',
        );
      const rows = String(stdout)
        .split('\n')
        .map((line) => line.split('\t'));
      return branches.map(({ name }): WriteAnswer => {
        const [flag, , summary = ''] = rows.find(([, refs]) => refs?.endsWith(`:refs/heads/${name}`)) ?? [];
        if (flag === '-') return { status: 'done', commit: null };
        if (summary.includes('stale info'))
          return { status: 'refused', kind: 'other', reason: 'It is no longer at that commit.' };
        if (summary.includes('rejected'))
          return { status: 'refused', kind: 'other', reason: `git: ${quote(summary)} ${said}` };
        return { status: 'unclear', reason: `git: ${said}` };
      });
    });
}

/** What Node trusts, as the one file that git takes. */
function trustBundle(folder: string, extraFile: string): string {
  const path = join(folder, 'trusted.pem');
  writeFileSync(path, [...rootCertificates, readFileSync(extraFile, 'utf8')].join('\n'));
  return path;
}
