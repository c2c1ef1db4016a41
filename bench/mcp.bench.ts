import { connect } from '../test/mcp/client.ts';
import { COMMAND, scratchFile, scratchFolder } from '../test/support/cli.ts';
import { APPROVED, CI, policyText, readyChange, worldWith } from '../test/support/judging.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { tap } from '../test/worlds/tap.ts';
import { median, memoryProbe, printTable, randomFrom, timeBareNode, timeHeadlock } from './measure.ts';

const RUNS = 3;

async function timed(work) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    const answer = await work();
    if (answer.isError) throw new Error(answer.text);
    times.push(performance.now() - start);
  }
  return median(times);
}

/** One tool call on a running server, against the command that does the same. */
async function compare(proxy, job, tool, input, args) {
  const probe = memoryProbe();
  const server = await connect(proxy.env, scratchFolder(), [...probe.nodeArgs, COMMAND, 'mcp']);
  const ms = await timed(() => {
    proxy.clear();
    return server.call(tool, input);
  });
  const traffic = { requests: proxy.requests.length, 'round trips': proxy.roundTrips };
  await server.close();
  const command = await timeHeadlock(args, { env: proxy.env, runs: RUNS });
  return { job, ...traffic, 'tool ms': ms, 'command ms': command.ms, ratio: ms / command.ms, 'server MB': probe.mb() };
}

export default async ({ seed }) => {
  const random = randomFrom(seed);
  const filesOf = (count) => Object.fromEntries(Array.from({ length: count }, () => [`src/${random()}.ts`, '1\n']));
  const servers = [];
  const startMs = await timed(async () => servers[servers.push(await connect()) - 1]);
  for (const server of servers) await server.close();
  printTable([{ 'start and list tools, ms': startMs, 'times a bare Node': startMs / (await timeBareNode()).ms }]);

  const forge = await startGitHub();
  const rows = [];
  try {
    for (const size of [1, 20, 200]) {
      const world = await worldWith(forge, [CI, APPROVED]);
      const proxy = await tap(world, { latency: 20 });
      for (let merge = 0; merge < size; merge++) await (await readyChange(world, filesOf(1))).merge();
      const [change, repository] = [(await readyChange(world, filesOf(size))).url, world.repoUrl].map(proxy.url);
      const text = policyText(Array.from({ length: size }, (_, n) => ({ ...CI, id: `ci-${n}` })));
      rows.push(
        await compare(proxy, `check, ${size} files`, 'check_change', { change }, ['check', change]),
        await compare(proxy, `wait, ${size} files`, 'wait_for_verdict', { change }, ['check', change, '--wait']),
        await compare(proxy, `audit, ${size} merges`, 'audit_merges', { repository }, ['audit', repository]),
        await compare(proxy, `lint, ${size} rules`, 'lint_policy', { text }, [
          'policy',
          'lint',
          scratchFile('policy.yml', text),
        ]),
      );
      await proxy.stop();
    }
  } finally {
    await forge.stop();
  }
  printTable(rows);
};
