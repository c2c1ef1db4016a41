import * as z from 'zod';
import type { Account, Change } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { DELETED_ACCOUNT, once } from '../collecting.ts';
import type { HalvingAttempt } from '../halving.ts';
import { changeUrlOn } from '../hosts.ts';
import { unusableAnswer } from '../http/error.ts';
import { remembering } from '../remembering.ts';
import type { Site } from '../site.ts';
import { at, type GitHubApi, take, tolerating } from './api.ts';
import { HOSTING } from './facts.ts';
import { fetchAllNodes } from './lists.ts';
import { CONNECTIONS, HEAD_FIELDS } from './queries.ts';
import { repositoryField, selectCommit } from './selecting.ts';

/** GraphQL drops the `[bot]` that tells an app from a user of the same name, unless the field can only hold a User. */
export const Actor: z.ZodType<Account> = z
  .object({ __typename: z.string(), login: z.string(), databaseId: z.int().nullish() })
  .nullable()
  .transform((actor) => {
    if (!actor) return DELETED_ACCOUNT;
    const bot = actor.__typename === 'Bot' || actor.login.endsWith('[bot]');
    return {
      login: bot ? `${actor.login.replace(/\[bot\]$/, '')}[bot]` : actor.login,
      id: actor.databaseId ?? null,
      bot,
    };
  });

/** Null where GitHub names nobody. */
export const NamedActor: z.ZodType<Account | null> = z.union([z.null(), Actor]);

export const Oid = z.object({ oid: Sha });

const Basics = z.object({
  number: z.int(),
  title: z.string(),
  state: z.enum(['OPEN', 'CLOSED', 'MERGED']),
  isDraft: z.boolean(),
  isCrossRepository: z.boolean(),
  createdAt: Instant,
  headRefOid: Sha,
  headRefName: z.string(),
  baseRefName: z.string(),
  author: Actor,
});

const Home = z.object({ databaseId: z.int().nullable(), defaultBranchRef: z.object({ name: z.string() }).nullable() });

export const STATES = { OPEN: 'open', CLOSED: 'closed', MERGED: 'merged' } as const;

/** The first response for one pull request, and the functions that fetch more of it. */
export interface Pull {
  readonly api: GitHubApi;
  readonly change: Change;
  /** A field of the first answer, unchecked. */
  field(...path: readonly (string | number)[]): unknown;
  /** More fields of the same pull request. Throws if its head or base has moved since. */
  reread(fields: string, attempt?: HalvingAttempt): Promise<unknown>;
  /** The HEAD_FIELDS of the head, unchecked. */
  readonly headCommit: () => Promise<unknown>;
  /** What `commit` changes since it diverged from `base`, as git writes it. */
  diff(base: string, commit: string): Promise<Uint8Array>;
  /** A whole list. Each is read once, so always with the same schema. */
  nodes<T>(connection: keyof typeof CONNECTIONS, node: z.ZodType<T>): Promise<T[]>;
}

export function openPull(api: GitHubApi, site: Site, data: unknown): Pull {
  const basics = take(Basics, Object.fromEntries(Object.keys(Basics.shape).map((key) => [key, at(data, key)])));
  // A token that cannot read the contents sees no branch, which the policy's own read reports.
  const home = take(Home, tolerating(at(data, 'repository'), 'defaultBranchRef', 'FORBIDDEN'));
  const change: Change = {
    forge: 'github',
    url: changeUrlOn(HOSTING, site, basics.number),
    repo: site.repo,
    ...(home.databaseId !== null && { repoId: String(home.databaseId) }),
    ...(home.defaultBranchRef && { defaultBranch: home.defaultBranchRef.name }),
    number: basics.number,
    title: basics.title,
    author: basics.author,
    state: STATES[basics.state],
    draft: basics.isDraft,
    fork: basics.isCrossRepository,
    head: basics.headRefOid,
    headBranch: basics.headRefName,
    base: basics.baseRefName,
    openedAt: basics.createdAt,
  };

  async function reread(fields: string, attempt?: HalvingAttempt): Promise<unknown> {
    const field = `pullRequest(number: ${change.number}) { headRefOid baseRefName ${fields} }`;
    const pull = at(await api.select(repositoryField(api.repository, field), attempt), 'pullRequest');
    const isSame =
      take(Sha, at(pull, 'headRefOid')) === change.head && take(z.string(), at(pull, 'baseRefName')) === change.base;
    if (!isSame) throw unusableAnswer('The head or the base moved while the pull request was being read');
    return pull;
  }

  // The last commit listed is not the head past 250 commits, after a stack's retarget, or where there is none.
  const headCommit = once(async (): Promise<unknown> => {
    const last = at(data, 'lastCommit', 'nodes', 0, 'commit');
    if (at(last, 'oid') === change.head) return last;
    const head = await selectCommit(api, change.head, HEAD_FIELDS);
    if (take(Sha.nullable(), at(head, 'oid')) !== change.head)
      throw unusableAnswer('GitHub did not give the head commit');
    return head;
  });

  const nodes = remembering(
    (connection: keyof typeof CONNECTIONS, node: z.ZodType) =>
      fetchAllNodes(connection, node, at(data, connection), async (page, attempt) =>
        at(await reread(CONNECTIONS[connection](page), attempt), connection),
      ),
    (connection) => connection,
  ) as Pull['nodes'];

  const diff = remembering((base: string, commit: string) =>
    api.http.read(
      `${api.repoPath}/compare/${base}...${commit}`,
      { headers: { accept: 'application/vnd.github.diff' } },
      ({ bytes }) => bytes,
    ),
  );

  return { api, change, reread, headCommit, nodes, diff, field: (...path) => at(data, ...path) };
}
