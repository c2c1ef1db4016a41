import { withLedger } from '../test/contract/branches.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { tap } from '../test/worlds/tap.ts';
import { printTable, timeBareNode, timeHeadlock } from './measure.ts';

const LATENCY_MS = 20;

/** A third of the branches are merged, a third have an open change, and a third never had one. */
export default async function bench() {
  const bare = await timeBareNode();
  const forge = await startGitHub();
  const rows = [];
  try {
    for (const branches of [10, 100, 1000]) {
      const world = await forge.world();
      world.seed.branches(branches);
      const wire = await tap(world, { latency: LATENCY_MS });
      for (const flags of [[], ['--delete']]) {
        wire.clear();
        const args = ['branches', wire.url(world.repoUrl), ...flags];
        const { ms, mb } = await timeHeadlock(args, { env: withLedger(wire.writerEnv), runs: 1 });
        const traffic = { requests: wire.requests.length, 'round trips': wire.roundTrips };
        rows.push({
          command: ['branches', ...flags].join(' '),
          branches,
          ...traffic,
          ms,
          '/ bare Node': ms / bare.ms,
          MB: mb,
        });
      }
      await wire.stop();
    }
  } finally {
    await forge.stop();
  }
  printTable(rows);
}
