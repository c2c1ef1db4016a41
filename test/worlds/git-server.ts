// Git's smart HTTP for a stand-in: the real git serves a mirror of its state, and what is pushed is read back.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { deflateSync, gunzipSync } from 'node:zlib';
import { scratchFolder } from '../support/cli.ts';
import { edited, editsOf, isTree, type Leaf, type Tree } from './github/git/tree.ts';

type Commit = { oid: string; order: number; parents: Commit[]; tree: Tree; message: string };

/** One repository, as a stand-in shows it to whoever asks. */
export type Hosted<C extends Commit> = {
  commits: Map<string, C>;
  branches: Map<string, C>;
  isProtected(branch: string): boolean;
  addCommit(parents: C[], tree: Tree, message: string): C;
  moveBranch(branch: string, commit: C | undefined): void;
};

const object = (type: string, body: Buffer) => Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]);
const idOf = (bytes: Buffer) => createHash('sha1').update(bytes).digest('hex');
const treeIds = new WeakMap<Tree, string>();

function treeObject(tree: Tree): Buffer {
  const rows = [...tree].map(([name, entry]) => ({ name, entry, key: Buffer.from(isTree(entry) ? `${name}/` : name) }));
  const parts = rows
    .sort((a, b) => a.key.compare(b.key))
    .flatMap(({ name, entry }) => [
      Buffer.from(`${isTree(entry) ? '40000' : entry.mode} ${name}\0`),
      Buffer.from(gitIdOf(entry), 'hex'),
    ]);
  return object('tree', Buffer.concat(parts));
}

function gitIdOf(entry: Tree | Leaf): string {
  if (!isTree(entry)) return entry.oid;
  if (!treeIds.has(entry)) treeIds.set(entry, idOf(treeObject(entry)));
  return treeIds.get(entry);
}

function commitObject({ order, parents, tree, message }: Omit<Commit, 'oid'>): Buffer {
  const who = `Someone <someone@example.invalid> ${1_700_000_000 + order} +0000`;
  const header = [`tree ${gitIdOf(tree)}`, ...parents.map(({ oid }) => `parent ${oid}`), `author ${who}`];
  return object('commit', Buffer.from(`${header.join('\n')}\ncommitter ${who}\n\n${message}\n`));
}

/** The id that git gives the commit. `order` keeps any two apart. */
export const commitIdOf = (commit: Omit<Commit, 'oid'>) => idOf(commitObject(commit));

class Mirror {
  folder = scratchFolder();
  stored = new Set<string>();

  constructor() {
    this.git(['init', '--bare', '--template=', '--initial-branch=main']);
  }

  git(args: string[], input?: Buffer | string, env = {}) {
    const options = { cwd: this.folder, input, env: { PATH: process.env.PATH, ...env }, maxBuffer: 2 ** 28 };
    const { status, stdout, stderr } = spawnSync('git', ['-c', 'core.fsync=none', ...args], options);
    if (status !== 0 && !args.includes('--stateless-rpc')) throw new Error(`git ${args[0]}: ${String(stderr)}`);
    return stdout;
  }

  write(path: string, content: Buffer | string) {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), content, { mode: 0o755 });
  }

  store(id: string, bytes: () => Buffer) {
    if (this.stored.has(id)) return;
    this.stored.add(id);
    this.write(`objects/${id.slice(0, 2)}/${id.slice(2)}`, deflateSync(bytes()));
  }

  storeEntry(entry: Tree | Leaf) {
    if (!isTree(entry)) {
      if (entry.mode !== '160000') this.store(entry.oid, () => object('blob', Buffer.from(entry.content)));
      return;
    }
    if (!this.stored.has(gitIdOf(entry))) for (const child of entry.values()) this.storeEntry(child);
    this.store(gitIdOf(entry), () => treeObject(entry));
  }

  branches(): Map<string, string> {
    const rows = String(this.git(['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)'])).split('\n');
    return new Map(rows.filter(Boolean).map((row) => row.split(' ') as [string, string]));
  }

  show<C extends Commit>({ commits, branches }: Hosted<C>) {
    for (const commit of commits.values()) {
      this.storeEntry(commit.tree);
      this.store(commit.oid, () => commitObject(commit));
    }
    rmSync(join(this.folder, 'refs/heads'), { recursive: true, force: true });
    const rows = [...branches].map(([name, { oid }]) => `${oid} refs/heads/${name}\n`);
    this.write('packed-refs', rows.join(''));
  }

  adopt<C extends Commit>(hosted: Hosted<C>, oid: string): C {
    if (hosted.commits.has(oid)) return hosted.commits.get(oid);
    const [parents, ...lines] = String(this.git(['show', '-s', '--format=format:%P%n%B', oid])).split('\n');
    const adopted = parents.split(' ').flatMap((parent) => (parent ? this.adopt(hosted, parent) : []));
    const rows = String(this.git(['ls-tree', '-r', '-z', oid])).matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g);
    const files = [...rows].map(([, mode, id, path]) => {
      const content = mode === '160000' ? id : String(this.git(['cat-file', 'blob', id]));
      return [path, { mode, content }];
    });
    const commit = hosted.addCommit(adopted, edited(new Map(), editsOf(Object.fromEntries(files))), lines.join('\n'));
    hosted.commits.delete(commit.oid);
    hosted.commits.set(oid, Object.assign(commit, { oid }));
    this.stored.add(oid);
    return commit;
  }
}

/** The branches that a push's commands name. */
function branchesIn(push: Buffer): string[] {
  const size = Number.parseInt(push.toString('utf8', 0, 4), 16);
  if (!size) return [];
  return [
    /refs\/heads\/([^\0\s]+)/.exec(push.toString('utf8', 4, size))?.[1] ?? [],
    branchesIn(push.subarray(size)),
  ].flat();
}

const mirrors = new WeakMap<object, Mirror>();

export function gitRequestOf({ url, headers }: IncomingMessage) {
  const [, path, service] = /^\/(.+)\.git\/(?:info\/refs\?service=)?git-(upload-pack|receive-pack)$/.exec(url) ?? [];
  const secret = atob(/^Basic (.+)$/.exec(headers.authorization ?? '')?.[1] ?? '').split(':')[1];
  return service ? { path, service, secret, isPush: service === 'receive-pack' } : null;
}

export async function serveGit<C extends Commit>(
  hosted: Hosted<C>,
  request: IncomingMessage,
  response: ServerResponse,
) {
  const { service, isPush } = gitRequestOf(request);
  const sent = await buffer(request).catch(() => null);
  if (sent === null) return;
  if (!mirrors.has(hosted.branches)) mirrors.set(hosted.branches, new Mirror());
  const mirror = mirrors.get(hosted.branches);
  mirror.show(hosted);
  const env = { GIT_PROTOCOL: request.headers['git-protocol'] ?? '' };

  if (request.method === 'GET') {
    const title = `# service=git-${service}\n`;
    const refs = mirror.git([service, '--stateless-rpc', '--advertise-refs', '.'], '', env);
    response.writeHead(200, { 'content-type': `application/x-git-${service}-advertisement` });
    return void response.end(
      Buffer.concat([Buffer.from(`${(title.length + 4).toString(16).padStart(4, '0')}${title}0000`), refs]),
    );
  }
  const input = request.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent;
  if (isPush) {
    const isDeclined = branchesIn(input).some((branch) => hosted.isProtected(branch));
    mirror.write('hooks/pre-receive', `#!/bin/sh\nexit ${Number(isDeclined)}\n`);
  }
  const answer = mirror.git([service, '--stateless-rpc', '.'], input, env);
  if (isPush) {
    const now = mirror.branches();
    for (const branch of new Set([...hosted.branches.keys(), ...now.keys()]))
      if (hosted.branches.get(branch)?.oid !== now.get(branch))
        hosted.moveBranch(branch, now.has(branch) ? mirror.adopt(hosted, now.get(branch)) : undefined);
  }
  response.writeHead(200, { 'content-type': `application/x-git-${service}-result` }).end(answer);
}
