// As much of git's smart HTTP protocol as the real git needs to delete branches.
import type { IncomingMessage } from 'node:http';
import { moveBranch } from './merge-requests.ts';
import { protectionsOf } from './repository.ts';
import { Reply } from './rest/call.ts';
import { ROLES, refuse, roleOf, type Site } from './state.ts';

const FLUSH = '0000';
const packet = (line: string) => (Buffer.byteLength(line) + 4).toString(16).padStart(4, '0') + line;
const reply = (type: string, body: string) =>
  new Reply(200, body, { 'content-type': `application/x-git-receive-pack-${type}` });

export function answerPush(site: Site, { method, url, headers }: IncomingMessage, payload: string): Reply {
  const password = atob(/^Basic (.+)$/.exec(headers.authorization ?? '')?.[1] ?? '').split(':')[1];
  const { user, scope } = site.tokens.get(password) ?? refuse(401, '401 Unauthorized');
  const project = site.projects.get(url.slice(1, url.indexOf('.git/')).toLowerCase()) ?? refuse(404, '404 Not Found');
  if (scope !== 'api' || roleOf(project, user) < ROLES.developer) refuse(403, '403 Forbidden');

  if (method === 'GET') {
    const refs = [...project.branches].map(([name, { oid }], index) =>
      packet(`${oid} refs/heads/${name}${index === 0 ? '\0report-status delete-refs' : ''}\n`),
    );
    return reply('advertisement', [packet('# service=git-receive-pack\n'), FLUSH, ...refs, FLUSH].join(''));
  }

  const commands = [];
  for (
    let rest = Buffer.from(payload), size;
    (size = Number.parseInt(rest.toString('utf8', 0, 4), 16));
    rest = rest.subarray(size)
  )
    commands.push(rest.toString('utf8', 4, size).split('\0')[0].trim().split(' '));
  const statuses = commands.map(([before, after, ref]) => {
    if (/[^0]/.test(after)) throw new Error('Pushing commits is not modelled.');
    const name = ref.slice('refs/heads/'.length);
    if (name === project.defaultBranch || protectionsOf(project, name).length > 0)
      return `ng ${ref} pre-receive hook declined`;
    if (project.branches.get(name)?.oid !== before) return `ng ${ref} failed to delete`;
    moveBranch(project, name, undefined, user);
    return `ok ${ref}`;
  });
  return reply('result', ['unpack ok', ...statuses].map((line) => packet(`${line}\n`)).join('') + FLUSH);
}
