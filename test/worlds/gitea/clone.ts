import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Actor, Files } from '../world.ts';

export type Clone = Awaited<ReturnType<typeof createClone>>;

const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
const quoted = (path: string) => `"${path.replaceAll(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function fileCommand([path, file]: [string, Files[string]]): string {
  if (file === null) return `D ${quoted(path)}\n`;
  const { content, mode } = typeof file === 'string' ? { content: file, mode: '100644' } : file;
  if (mode !== '160000') return `M ${mode} inline ${quoted(path)}\n${data(content)}`;
  return `M ${mode} ${/^[0-9a-f]{40}$/.test(content) ? content : '1'.repeat(40)} ${quoted(path)}\n`;
}

/** A bare repository in which commits are made, and from which they are pushed over HTTP. */
export async function createClone(parentFolder: string, tokens: Record<string, string>) {
  const cwd = mkdtempSync(join(parentFolder, 'clone-'));
  const made = new Set<string>();
  let count = 0;
  async function git(by: Actor, args: string[], input?: string) {
    const header = {
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'http.extraHeader',
      GIT_CONFIG_VALUE_0: `Authorization: token ${tokens[by]}`,
    };
    const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1', GIT_TERMINAL_PROMPT: '0', ...header };
    return (await execa('git', args, { cwd, env, extendEnv: false, input })).stdout;
  }
  await git('owner', ['init', '--bare', '--quiet']);

  return {
    git,
    /** Fetches a commit that was made on the forge. */
    async obtain(remote: string, commit: string) {
      if (!made.has(commit))
        await git('owner', ['fetch', '--quiet', '--no-write-fetch-head', remote, `${commit}:refs/fetched/${commit}`]);
      made.add(commit);
      return commit;
    },
    /** The author's date varies, so that the same files never make the same commit twice. */
    async commit(parent: string | null, files: Files, by: Actor, message: string) {
      const ref = `refs/made/${++count}`;
      const who = (ago: number) => `${by} <${by}@example.invalid> ${Math.floor(Date.now() / 1000) - ago} +0000`;
      const script = [
        `commit ${ref}\nmark :1\nauthor ${who(count)}\ncommitter ${who(0)}\n${data(message)}`,
        parent ? `from ${parent}\n` : '',
        ...Object.entries(files).map(fileCommand),
        '\nget-mark :1\n',
      ];
      const commit = await git(by, ['fast-import', '--quiet'], script.join(''));
      made.add(commit);
      return commit;
    },
    push: (remote: string, by: Actor, commit: string, branch: string, force = false) =>
      git(by, ['push', '--quiet', remote, `${force ? '+' : ''}${commit}:refs/heads/${branch}`]),
  };
}
