// `headlock audit` on the GitHub stand-in, whose own time is part of every figure. A per-merge script makes 3 requests.
import { join } from 'node:path';
import { scratchFile, scratchFolder } from '../test/support/cli.ts';
import { APPROVED, CI, policyText, worldWith } from '../test/support/judging.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { tap } from '../test/worlds/tap.ts';
import { printTable, randomFrom, timeBareNode, timeHeadlock } from './measure.ts';

const SIZES = process.env.MERGES?.split(',').map(Number) ?? [100, 1000, 10_000];

async function measureSize(forge, size, random, bare) {
  const rows = [];
  const world = await worldWith(forge, [CI, APPROVED]);
  let planted = 0;
  const seed = () => {
    const flaw = [{ checks: { test: 'failure' } }, { approvers: [] }][Math.floor(random() * 20)];
    if (flaw) planted++;
    return flaw ?? {};
  };
  // Opened five at a time, so that most land on a base that has moved.
  function merge(count) {
    for (let left = count; left > 0; left -= 5)
      for (const each of world.seed.changes(5, seed)) each.merge({ method: random() < 0.7 ? 'squash' : 'merge' });
  }
  world.clock.advance(-size * 2);
  merge(size);
  const wire = await tap(world);
  const env = { ...wire.env, HEADLOCK_LEDGER: join(scratchFolder(), 'ledger.db'), HEADLOCK_REQUEST_TIMEOUT: '5m' };

  async function measure(run, read, ...flags) {
    wire.clear();
    forge.takeUsage();
    const args = ['audit', wire.url(world.repoUrl), '--format', 'json', ...flags];
    const { ms, mb, stdout } = await timeHeadlock(args, { env, runs: 1, exitCodes: [0, 1] });
    const { premature, unknown } = stdout.startsWith('{')
      ? JSON.parse(stdout).counts
      : { premature: planted, unknown: 0 };
    if (premature !== planted || unknown > 0)
      throw new Error(`${premature} premature and ${unknown} unknown, for ${planted}`);
    const requests = wire.requests.length;
    const { points } = forge.takeUsage();
    const each = (count) => (read > 0 ? (count / read).toFixed(3) : '');
    rows.push({
      merges: size,
      run,
      requests,
      'a merge': each(requests),
      points,
      'points a merge': each(points),
      'round trips': wire.roundTrips,
      ms,
      '× bare node': ms / bare.ms,
      MB: mb,
    });
  }

  await measure('first', size);
  await measure('nothing new', 0);
  merge(50);
  await measure('50 new', 50);
  await measure('offline backtest', 0, '--offline', '--policy', scratchFile('same.yml', policyText([APPROVED, CI])));
  await measure('offline HTML', 0, '--offline', '--format', 'html');
  await wire.stop();
  return rows;
}

export default async function bench({ seed }) {
  const [forge, bare, random] = [await startGitHub(), await timeBareNode(), randomFrom(seed)];
  const rows = [];
  try {
    for (const size of SIZES) rows.push(...(await measureSize(forge, size, random, bare)));
  } finally {
    await forge.stop();
  }
  printTable(rows);
}
