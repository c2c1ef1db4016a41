// Keeps a ledger on a branch of its repository, for a writer whose disk ends with its job.
// An entry is pushed before its transaction commits, so no merge is sent on an intent that only this disk has.
import { HeadlockError } from '../../core/errors.ts';
import { once } from '../../forges/collecting.ts';
import { readCredential } from '../../forges/credentials.ts';
import type { Connection } from '../../forges/forge.ts';
import { fetchRepoInfo } from '../../forges/index.ts';
import { repoKey } from '../../forges/repo-key.ts';
import type { Environment, Site } from '../../forges/site.ts';
import { credentialSource } from '../../forges/writers.ts';
import type { Backend, Session } from '../../store/ledger/backend.ts';
import type { Row } from '../../store/ledger/entry.ts';
import { type Ledger, ledgerOn } from '../../store/ledger/ledger.ts';
import { openLedger } from '../../store/ledger/open.ts';
import { countRows, knownRepositories, rawRows } from '../../store/ledger/read.ts';
import { readSnapshot, verifySnapshot } from '../../store/ledger/verify.ts';
import { storeRows, writableHead } from '../../store/ledger/write.ts';
import { loadPublicKeys } from '../../store/ledger-keys.ts';
import type { ChainHead } from '../../store/signing/chain.ts';
import type { PublicKey, SigningKey } from '../../store/signing/keys.ts';
import { withWorkspace } from '../../system/workspace.ts';
import { ledgerRepo } from '../merge/records.ts';
import { locateRepo } from '../target.ts';
import { type Clone, cloneOf } from './clone.ts';
import { signedFiles, readRows, readSignedHead } from './files.ts';

/** A push is only ever overtaken by one that succeeded, so this many writers can append at once. */
const MAX_PUSHES = 20;

/** The branch's current position. */
interface Pushed {
  readonly commit: string;
  readonly head: ChainHead;
}

interface Mirror {
  readonly site: Site;
  readonly env: Environment;
  readonly branch: string;
  readonly key: SigningKey;
}

class Overtaken extends HeadlockError {
  constructor(branch: string) {
    super(`Other writers keep pushing to the ledger's branch ${branch}.`, 'Run this again.', { kind: 'unavailable' });
  }
}

/** Gives `work` the ledger with all that the branch holds. What it appends goes to both. */
export function withLedgerBranch<T>(local: Ledger, mirror: Mirror, work: (ledger: Ledger) => Promise<T>): Promise<T> {
  const { site, env, branch, key } = mirror;
  const { backend } = local;
  const credential = credentialSource(site, env);
  const connect = async (): Promise<Connection> => ({ site, env, credential: await credential() });
  const ownKey = once(async () => repoKey(site, (await fetchRepoInfo(await connect())).id));
  return withWorkspace({}, async (workspace) => {
    const clone = cloneOf(workspace, branch, connect);
    let pushed = await pull(clone, backend, [key]);

    async function push(session: Session): Promise<void> {
      const head = await writableHead(session);
      if (head.seq === pushed.head.seq) return;
      await expectOnly([await ownKey(), ledgerRepo(site)], site, session, pushed.head);
      const rows = rowsBetween(session, pushed.head, head);
      const commit = await clone.push(
        await signedFiles({ head, rows }, pushed.commit, key),
        `Record entry ${head.seq}`,
      );
      if (!commit) throw new Overtaken(branch);
      pushed = { commit, head };
    }

    // A transaction that is overtaken runs again on what the other writer added, so it counts that writer's merges.
    const exclusive: Backend['exclusive'] = async (transact) => {
      for (let pushes = 1; ; pushes++) {
        try {
          return await backend.exclusive(async (db) => {
            const result = await transact(db);
            await push({ ...backend, db });
            return result;
          });
        } catch (error) {
          if (!(error instanceof Overtaken) || pushes === MAX_PUSHES) throw error;
          pushed = await pull(clone, backend, [key], pushed.head);
        }
      }
    };
    // Entries from before there was a branch.
    await exclusive(async () => {});
    return work(ledgerOn({ ...backend, exclusive }));
  });
}

/** Brings the ledger up to the branch. Its whole chain must lead through the signed head. */
async function pull(clone: Clone, backend: Backend, keys: readonly PublicKey[], seen?: ChainHead): Promise<Pushed> {
  const tip = await clone.fetch();
  const head = readSignedHead(clone, tip, keys);
  if (seen && head.seq < seen.seq)
    throw new HeadlockError(`The ledger's branch ${clone.branch} was reset to an earlier commit.`, 'Restore it.');
  await backend.exclusive(async (db) => {
    const session = { ...backend, db };
    await storeRows(db, readRows(clone, await writableHead(session), head));
    const { fault } = await verifySnapshot(await readSnapshot(session), [head]);
    if (fault)
      throw new HeadlockError(
        `The ledger ${backend.name} and the branch ${clone.branch} are not one chain. ${fault.message}`,
        'Set HEADLOCK_LEDGER to a new file. If that fails too, the branch is damaged: restore it.',
      );
  });
  return { commit: tip.commit, head };
}

async function* rowsBetween(session: Session, after: ChainHead, upTo: ChainHead): AsyncGenerator<Row> {
  for (let seq = after.seq + 1; seq <= upTo.seq; seq++) yield* rawRows(session, { seq }, upTo.seq);
}

/** Whoever can read the repository can read the branch. What is on it already may bear a former name. */
async function expectOnly(own: string[], site: Site, session: Session, pushed: ChainHead): Promise<void> {
  const others = (await knownRepositories(session)).filter((repo) => !own.includes(repo));
  if ((await countRows(session.db, { repo: others, after: pushed.seq })) === 0) return;
  throw new HeadlockError(
    `The ledger ${session.name} has entries of other repositories, so it is not pushed to ${site.repo}.`,
    'Give this repository a ledger of its own, or use no branch.',
  );
}

/** Copies a repository's branch into the ledger that HEADLOCK_LEDGER names. */
export async function pullLedger(
  target: string | undefined,
  { env, branch, keys }: { env: Environment; branch: string; keys: readonly string[] },
): Promise<{ ledger: string; head: ChainHead }> {
  const [site, trusted] = await Promise.all([locateRepo(target, env), loadPublicKeys(keys)]);
  const connection = { site, env, credential: await readCredential(site, env) };
  const ledger = await openLedger(env);
  const { head } = await withWorkspace({}, (workspace) =>
    pull(
      cloneOf(workspace, branch, async () => connection),
      ledger.backend,
      trusted,
    ),
  ).finally(() => ledger.close());
  return { ledger: ledger.backend.name, head };
}
