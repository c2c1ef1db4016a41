import type { Connection } from './forge.ts';
import { HttpClient } from './http/client.ts';
import { onStatus, unusableAnswer } from './http/error.ts';
import { timeoutOf } from './site.ts';

/**
 * Whether the token may write the repository's contents, which merging takes. The API gives the account's role and
 * not the token's own limits, but git's opening request for a push is refused by both, and changes nothing.
 */
export async function canPush({ site, credential, env }: Connection): Promise<boolean> {
  const token = btoa(`x-access-token:${credential.token}`);
  const http = new HttpClient({
    baseUrl: site.baseUrl,
    headers: { authorization: `Basic ${token}`, 'git-protocol': 'version=2' },
    credential: { ...credential, token },
    timeoutMs: timeoutOf(env),
  });
  const ask = (service: string): Promise<true> =>
    http.read(`/${site.repo}.git/info/refs?service=${service}`, {}, ({ headers }) => {
      if (headers['content-type'] === `application/x-${service}-advertisement`) return true;
      throw unusableAnswer(`${http.host} did not answer as a git server`);
    });
  // A refusal shows something only where a fetch is let through.
  const [mayPush] = await Promise.all([ask('git-receive-pack').catch(onStatus([403], false)), ask('git-upload-pack')]);
  return mayPush;
}
