import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sha256 } from '../../src/core/digest.ts';
import { scratchFolder } from '../support/cli.ts';

/** Writes `{ path: content }` into a folder. Null removes the file. */
export function folderOf(files, root = realpathSync(scratchFolder())) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (content === null) rmSync(join(root, path), { recursive: true });
    else writeFileSync(join(root, path), content);
  }
  return root;
}

export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Commits the files, in a new repository if need be, and gives the commit's id. */
export function commit(repository, files = {}) {
  folderOf(files, repository);
  git(repository, 'init', '--quiet', '--initial-branch=main');
  git(repository, 'add', '--all');
  git(repository, 'commit', '--quiet', '--allow-empty', '--message', 'Change notes');
  return git(repository, 'rev-parse', 'HEAD');
}

/** All that a write could change: each entry's name, mode, time of change and bytes. */
export function stateOf(root) {
  return ['.', ...readdirSync(root, { recursive: true, encoding: 'utf8' }).sort()].map((path) => {
    const stats = lstatSync(join(root, path));
    return [path, stats.mode, stats.mtimeMs, stats.isFile() && sha256(readFileSync(join(root, path)))];
  });
}
