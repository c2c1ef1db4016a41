// Gitea 1.25 gives some lists whole when no page is named. Later releases and Forgejo give the first page instead.
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream';
import { listen } from '../loopback.ts';

/** A loopback proxy that adds `page=1` to every read of the API that names no page. */
export function startPagingProxy(origin: string) {
  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    const { method, headers } = incoming;
    let path = incoming.url;
    if (method === 'GET' && path.startsWith('/api/v1/') && !/[?&]page=/.test(path))
      path += `${path.includes('?') ? '&' : '?'}page=1`;
    const outgoing = request(origin, { method, path, headers }, (answer) => {
      pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {});
    });
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  });
  return listen(server);
}
