// Merges under a racing push and under kill -9. A few run as tests, and bench/merge-soak.ts runs many.
import { deepStrictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { COMMAND, cleanEnvironment, headlock } from '../support/cli.ts';
import { CI } from '../support/judging.ts';
import { GRANT, grantingWorld, isMerge, KEYS, writerIn } from '../support/merging.ts';
import { FAULTS, tap } from '../worlds/tap.ts';

export const ordealWorld = (forge, method) => grantingWorld(forge, { rules: [CI], grants: [{ ...GRANT, method }] });

let made = 0;

async function greenChange(world) {
  const change = await world.open({ [`judged-${++made}.txt`]: 'Judged.\n' });
  await change.check('test', 'success');
  return change;
}

async function gitOnMain(world, ...args) {
  const tip = await world.clone.obtain(world.remote, await world.tip('main'));
  return world.clone.git('owner', [...args, tip]);
}

/**
 * A push starts `leadMs` before the forge gets the write (after it, if negative), or with `during: 'reading'` at the
 * first request. Gives whether the judged head merged, and throws if anything else did.
 */
export async function race(world, { leadMs, during = 'write' }) {
  const change = await greenChange(world);
  const late = await world.clone.commit(change.head, { 'unjudged.txt': `${made}\n` }, 'coder', 'Late');
  const wire = await tap(world);
  let pushed: Promise<unknown>;
  wire.before(during === 'write' ? isMerge : 1, async () => {
    pushed = sleep(Math.max(-leadMs, 0)).then(() => world.clone.push(world.remote, 'coder', late, change.branch));
    await sleep(Math.max(leadMs, 0));
  });
  const writer = writerIn(world, { wire });
  const { action } = await writer.merge(change);
  await pushed;
  await wire.stop();
  const isMerged = (await change.state()) === 'merged';
  const receipts = (await writer.entries()).filter(({ kind }) => kind === 'receipt').map(({ body }) => body.head);
  const hasUnjudged = (await gitOnMain(world, 'ls-tree', '--name-only')).includes('unjudged.txt');
  deepStrictEqual(
    { raced: pushed !== undefined, hasUnjudged, saidMerged: action === 'merged', receipts },
    { raced: true, hasUnjudged: false, saidMerged: isMerged, receipts: isMerged ? [change.head] : [] },
  );
  if (!isMerged) await change.close();
  return isMerged;
}

/** Where to kill: each takes the tap and the means to kill. */
export const killBefore = (match) => (wire, kill) =>
  wire.fail(match, (forward) => kill().then(() => FAULTS.refused(forward)), { times: 1 });
export const killDuring = (match) => (wire, kill) => wire.before(match, kill);
export const killAfter =
  (match, delayMs = 0) =>
  (wire, kill) =>
    wire.after(match, () => (delayMs > 0 ? void sleep(delayMs).then(kill) : kill()));

/**
 * Kills the command where `arrange` says, and runs it again. Throws unless the change then landed once, with one
 * receipt that verifies. Gives whether the kill came in time, and how many requests the first run had sent.
 */
export async function crash(world, arrange) {
  const change = await greenChange(world);
  const commitsOnMain = async () => Number(await gitOnMain(world, 'rev-list', '--count', '--first-parent'));
  const before = await commitsOnMain();
  const wire = await tap(world);
  const writer = writerIn(world, { wire });
  const { env } = writer;
  const args = ['merge', wire.url(change.url)];
  const first = execa(process.execPath, [COMMAND, ...args], {
    env: cleanEnvironment(env),
    extendEnv: false,
    reject: false,
  });
  arrange(wire, async () => {
    first.kill('SIGKILL');
    await first;
  });
  const wasKilled = (await first).signal === 'SIGKILL';
  const requests = wire.requests.length;
  const unrecorded = (await change.state()) === 'merged' && !(await writer.story()).includes('intent');
  const again = await headlock([...args, '--wait', '--timeout', '1m'], { env });
  await wire.stop();
  const receipts = (await writer.entries()).filter(({ kind }) => kind === 'receipt');
  const proofs = [
    ['ledger', 'verify'],
    ['receipt', 'verify', String(receipts[0]?.seq), `--key=${KEYS.publicPem}`],
  ];
  deepStrictEqual(
    {
      unrecorded,
      landings: (await commitsOnMain()) - before,
      receipts: receipts.map(({ body }) => body.commit),
      proofs: await Promise.all(proofs.map(async (proof) => (await headlock(proof, { env })).exitCode)),
    },
    { unrecorded: false, landings: 1, receipts: [await world.tip('main')], proofs: [0, 0] },
    `After the kill, the second run said:\n${again.stdout}${again.stderr}`,
  );
  return { wasKilled, requests };
}
