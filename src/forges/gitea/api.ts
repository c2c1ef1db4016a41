import * as z from 'zod';
import type { Account } from '../../core/evidence/evidence.ts';
import { decodeText } from '../../core/text/encoding.ts';
import { DELETED_ACCOUNT } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { expectDiff } from '../history.ts';
import { type ClientSettings, HttpClient } from '../http/client.ts';
import { timeoutOf } from '../site.ts';

/** Leaves out of a commit what is slow to compute. */
export const BRIEFLY = 'stat=false&verification=false&files=false';

export interface GiteaApi {
  readonly http: HttpClient;
  readonly repoPath: string;
}

export function openApi(
  { site, credential, env }: Connection,
  waitOutLimits?: ClientSettings['waitOutLimits'],
): GiteaApi {
  const http = new HttpClient({
    baseUrl: `${site.baseUrl}/api/v1`,
    headers: { authorization: `token ${credential.token}`, accept: 'application/json' },
    credential,
    timeoutMs: timeoutOf(env),
    waitOutLimits,
  });
  return { http, repoPath: `/repos/${site.repo}` };
}

/** Gitea has no bot accounts but its own Actions user (`gitea-actions` or `forgejo-actions`), whose id is negative. */
export const User: z.ZodType<Account> = z
  .object({ id: z.int(), login: z.string() })
  .nullable()
  .transform((user) =>
    user && user.id !== -1 ? { login: user.login, id: user.id, bot: user.id < 0 } : DELETED_ACCOUNT,
  );

/** Go writes an empty list as null. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);
}

/** `path` names a pull request or a commit of the repository. */
export function readDiff({ http, repoPath }: GiteaApi, path: string): Promise<string> {
  return http.read(`${repoPath}/${path}.diff`, {}, ({ bytes }) =>
    expectDiff(decodeText(bytes, `The patch of ${path}`)),
  );
}
