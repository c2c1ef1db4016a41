import { timeBareNode, printTable, randomFrom, timeHeadlock } from './measure.ts';
import { grantingWorld, KEYS, writerIn } from '../test/support/merging.ts';
import { scratchFile, scratchFolder } from '../test/support/cli.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { tap } from '../test/worlds/tap.ts';

const LATENCY_MS = 50;

/** One run of the command through a tap. */
async function measure(world, args, { env: extra, cwd } = {}) {
  const wire = await tap(world, { latency: LATENCY_MS });
  const { env } = writerIn(world, { wire, env: extra });
  const { ms, mb } = await timeHeadlock(args.map(wire.url), { env, cwd, runs: 1 });
  await wire.stop();
  const forToken = wire.requests.filter(({ path }) => path.includes('/installation')).length;
  const writes = wire.requests.filter(({ isWrite, path }) => isWrite && !path.includes('/installation')).length;
  return {
    reads: wire.requests.length - writes - forToken,
    writes,
    'for the token': forToken,
    'round trips': wire.roundTrips,
    ms,
    MB: mb,
  };
}

async function merges(forge, random) {
  const rows = [];
  for (const [files, checks, as] of [
    [1, 1, 'token'],
    [1, 1, 'App'],
    [20, 10, 'token'],
    [200, 100, 'token'],
  ]) {
    const [world, cwd] = [await grantingWorld(forge), scratchFolder()];
    const seed = {
      files: world.seed.files(files, `src/${Math.floor(random() * 1e6)}`),
      checks: { test: 'success', ...world.seed.runs(checks - 1) },
    };
    const [change] = world.seed.changes(1, () => seed);
    const env = as === 'App' ? forge.app().env : {};
    const input = `${files} files, ${checks} checks`;
    rows.push({
      command: `merge, by ${as}`,
      input,
      ...(await measure(world, ['merge', change.url, '--receipt', 'receipt.json'], { env, cwd })),
    });
    if (as === 'token')
      rows.push({
        command: 'receipt verify',
        input,
        ...(await measure(
          world,
          ['receipt', 'verify', 'receipt.json', '--key', scratchFile('key.pub', KEYS.publicPem)],
          { cwd },
        )),
      });
  }
  return rows;
}

async function sweeps(forge, random) {
  const rows = [];
  for (const [open, ready] of [
    [20, 0],
    [200, 0],
    [200, 10],
    [2000, 0],
  ]) {
    const world = await grantingWorld(forge);
    const waiting = () => (random() < 0.5 ? { approvers: [] } : { checks: { test: 'failure' } });
    world.seed.changes(open, (index) => (index < ready ? {} : waiting()));
    rows.push({
      command: 'sweep',
      input: `${open} open, ${ready} to merge`,
      ...(await measure(world, ['sweep', world.repoUrl])),
    });
  }
  return rows;
}

async function groups(forge) {
  const rows = [];
  for (const size of [1, 5, 50]) {
    const world = await grantingWorld(forge);
    world.ruleset({ mergeQueue: true });
    for (const change of world.seed.changes(size)) change.enqueue();
    const formed = world.queue.form();
    for (const group of formed) await group.check('test', 'success');
    rows.push({
      command: 'check --group',
      input: `${size} changes`,
      ...(await measure(world, ['check', world.repoUrl, '--group', formed.at(-1).head])),
    });
  }
  return rows;
}

export default async function bench({ seed }) {
  const [forge, random, bare] = [await startGitHub(), randomFrom(seed), await timeBareNode()];
  try {
    const rows = [...(await merges(forge, random)), ...(await sweeps(forge, random)), ...(await groups(forge))];
    console.log(`On the GitHub stand-in, with ${LATENCY_MS} ms added to each round trip.\n`);
    printTable(rows.map((row) => ({ ...row, '/ bare Node': row.ms / bare.ms })));
  } finally {
    await forge.stop();
  }
}
