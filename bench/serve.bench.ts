// From a webhook to its status, against the GitHub stand-in at 100 ms a round trip.
import { setTimeout as sleep } from 'node:timers/promises';
import { checkEvent, newLedger, policy, serve } from '../test/server/running.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { tap } from '../test/worlds/tap.ts';
import { median, printTable, randomFrom } from './measure.ts';

const ROUND_TRIP = 100;
const RUNS = 15;

export default async function bench({ seed }) {
  const github = await startGitHub();
  const rows = [];
  for (const [input, size, open] of [
    ['small', 1, 1],
    ['usual', 20, 20],
    ['ten times', 200, 200],
  ])
    rows.push({ input, 'files, checks, open changes': size, ...(await measure(github, randomFrom(seed), size, open)) });
  await github.stop();
  printTable(rows);
  console.log(
    'The time runs from sending the delivery until the answer to the status is back, and includes the stand-in.',
  );
}

async function measure(github, random, size, open) {
  const world = await github.world();
  await world.commit({ '.headlock.yml': policy() });
  const changes = world.seed.changes(open);
  const change = changes[Math.floor(random() * open)];
  if (size > 1) await change.push(world.seed.files(size - 1));
  await change.suite({ runs: world.seed.runs(size - 1) });
  const tapped = await tap(world, { latency: ROUND_TRIP });
  const repoUrl = tapped.url(world.repoUrl);
  const server = await serve({ ...tapped.env, HEADLOCK_LEDGER: newLedger() }, [repoUrl]);
  await server.idle();
  let turn = 0;

  /** Turns the verdict, sends the events at once, and gives the time to the status. */
  async function announce(events) {
    await change.check('test', turn++ % 2 ? 'failure' : 'success');
    tapped.clear();
    const written = new Promise((resolve) => tapped.after(/statuses/, resolve));
    const start = performance.now();
    await Promise.all(Array.from({ length: events }, () => server.deliver(repoUrl, ...checkEvent(change))));
    await written;
    const ms = performance.now() - start + ROUND_TRIP / 2;
    await sleep(ROUND_TRIP);
    await server.idle();
    return { ms, requests: tapped.requests.length, roundTrips: tapped.roundTrips };
  }

  const [single, burst] = [[], []];
  for (let run = 0; run < RUNS; run++) single.push(await announce(1));
  for (let run = 0; run < 3; run++) burst.push(await announce(20));
  const mb = (await server.metric('process_resident_memory_bytes')) / 2 ** 20;
  await server.stop();
  await tapped.stop();
  const ms = median(single.map((run) => run.ms));
  return {
    'event to status, ms': ms,
    'best, ms': Math.min(...single.map((run) => run.ms)),
    '÷ its round trips': ms / (ROUND_TRIP * single.at(-1).roundTrips),
    requests: single.at(-1).requests,
    'most requests for 20 events': Math.max(...burst.map((run) => run.requests)),
    MB: mb,
  };
}
