// An hour of `serve` on quiet repositories, scaled down. Every interval of a sweep is a multiple of `--sweep`, so short
// periods cost what those of the default ten minutes do. It counts nine, and gives the cost of six.
import { setTimeout as sleep } from 'node:timers/promises';
import { openRecordedSizes } from '../worlds/github/recorded-sizes.ts';
import { newLedger, policy, serve } from './running.ts';

const SWEEPS_AN_HOUR = 6;
/** Each green pull request is read in full once in this many. */
const SWEEPS_MEASURED = 9;
const RULES = '{ id: ci, checks: { require: [test] } }, { id: seen, approvals: { count: 1 } }';

/** Every pull request is green, which is the most costly kind to keep. */
export async function measureQuietHour(forge, { repos, pullsEach, sweepSeconds }) {
  const worlds = [];
  for (let n = 0; n < repos; n++) worlds.push(await forge.world());
  for (const world of worlds) await world.commit({ '.headlock.yml': policy('shadow', RULES) });
  await openRecordedSizes(worlds, repos * pullsEach);
  const args = [...worlds.map(({ repoUrl }) => repoUrl), '--sweep', `${sweepSeconds}s`];
  const server = await serve({ ...worlds[0].env, HEADLOCK_LEDGER: newLedger() }, args);
  const sweeps = () => server.metric('headlock_task_seconds_count', 'kind="sweep",result="done"');

  /** Ends between two rounds, once the server has made this many more sweeps of each repository. */
  async function passRounds(count) {
    const goal = (await sweeps()) + count * repos;
    while ((await sweeps()) < goal || (await server.metric('headlock_backlog')) > 0) await sleep(50);
  }
  try {
    for (let round = 0; round < 2; round++) await passRounds(1);
    forge.takeUsage();
    const [before, startedAt] = [await sweeps(), Date.now()];
    await passRounds(SWEEPS_MEASURED);
    // A slow machine may miss a round, and so has more full reads to each sweep. That can only overstate the cost.
    const hours = ((await sweeps()) - before) / repos / SWEEPS_AN_HOUR;
    const { points, restRequests, writes } = forge.takeUsage();
    return {
      points: points / hours,
      restRequests: restRequests / hours,
      writes,
      periodsPerSweep: (Date.now() - startedAt) / 1000 / sweepSeconds / (hours * SWEEPS_AN_HOUR),
      green: await server.metric('headlock_open_changes', 'allow'),
    };
  } finally {
    await server.stop();
  }
}
