// What each job spends of GitHub's hourly budgets, on pull requests of recorded sizes. These are counts, not timings.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { connect } from '../test/mcp/client.ts';
import { measureQuietHour } from '../test/server/quiet-hour.ts';
import { ROOT, scratchFolder } from '../test/support/cli.ts';
import { changePolicy, grantingWorld, writerIn } from '../test/support/merging.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { openRecordedSizes } from '../test/worlds/github/recorded-sizes.ts';
import { printTable, timeHeadlock } from './measure.ts';

const OPEN = 200;
const QUIET = { repos: 500, pullsEach: 4, sweepSeconds: 20 };

async function measureChecks(forge, world, changes) {
  const { check } = await import(pathToFileURL(join(ROOT, 'dist/index.js')).href);
  const costs = [];
  for (const { url } of changes) {
    const before = forge.site.requests;
    forge.takeUsage();
    await check(url, { env: world.env });
    costs.push({ points: forge.takeUsage().points, requests: forge.site.requests - before });
  }
  const share = (test) => `${Math.round((100 * costs.filter(test).length) / costs.length)}%`;
  return {
    checks: costs.length,
    'take one point': share(({ points }) => points === 1),
    'take one request': share(({ requests }) => requests === 1),
    'most points': Math.max(...costs.map(({ points }) => points)),
  };
}

export default async function bench() {
  const forge = await startGitHub();
  const world = await grantingWorld(forge, { grants: [] });
  const [{ env }, cwd, rows] = [writerIn(world), scratchFolder(), []];
  async function measureWork(job, work, count?) {
    forge.takeUsage();
    await work();
    addRow(job, forge.takeUsage(), count);
  }
  const addRow = (job, { points, restRequests, writes }, count?) =>
    rows.push({ job, points, 'points each': count && points / count, 'REST requests': restRequests, writes });
  const measure = (job, args, count?) =>
    measureWork(job, () => timeHeadlock(args, { env, cwd, runs: 1, exitCodes: [0, 1] }), count);

  async function callTool(tool, input) {
    const server = await connect(world.env);
    const answer = await server.call(tool, input).finally(() => server.close());
    if (answer.isError) throw new Error(answer.text);
  }

  try {
    await measure('sweep of none', ['sweep', world.repoUrl]);
    const changes = await openRecordedSizes(world, OPEN);
    // The first to ask after a push must wait for GitHub to look for conflicts, and ask again.
    printTable([
      { conflicts: 'not yet looked for', ...(await measureChecks(forge, world, changes)) },
      { conflicts: 'known', ...(await measureChecks(forge, world, changes)) },
    ]);
    await world.commit({ 'moved.txt': 'The base has moved.\n' });
    await measure(`first sweep of ${OPEN}, merging none`, ['sweep', world.repoUrl], OPEN);
    await measure('check', ['check', changes[0].url]);
    await measureWork('mcp check_change', () => callTool('check_change', { change: changes[0].url }));
    await measure('check --publish', ['check', changes[0].url, '--publish']);
    await changePolicy(world);
    await measure('merge', ['merge', changes[0].url]);
    await measure('doctor', ['doctor', world.repoUrl]);
    await measure(`branches, of ${OPEN}`, ['branches', world.repoUrl], OPEN);
    for (const change of changes) if ((await change.state()) === 'open') await change.merge({ method: 'squash' });
    await measure(`audit of ${OPEN}`, ['audit', world.repoUrl], OPEN);
    await measure('audit of nothing new', ['audit', world.repoUrl]);
    await measureWork(
      `mcp audit_merges of ${OPEN}`,
      () => callTool('audit_merges', { repository: world.repoUrl }),
      OPEN,
    );
    await measure('policy init', ['policy', 'init', world.repoUrl, '--out', '-']);
    await measure('calibrate', ['calibrate', '--repo', world.repoUrl]);
    const open = QUIET.repos * QUIET.pullsEach;
    addRow(
      `serve, a quiet hour: ${open} green in ${QUIET.repos} repositories`,
      await measureQuietHour(forge, QUIET),
      open,
    );
  } finally {
    await forge.stop();
  }
  printTable(rows);
}
