import { headlock } from '../test/support/cli.ts';
import { APPROVED, worldWith } from '../test/support/judging.ts';
import { startGitea } from '../test/worlds/gitea/index.ts';
import { startGitLab } from '../test/worlds/gitlab/index.ts';
import { tap } from '../test/worlds/tap.ts';
import { isInstalled, printTable, randomFrom, timeBareNode, timeHeadlock } from './measure.ts';

const SIZES = {
  small: { files: 1, commits: 1, checks: 1, comments: 0 },
  usual: { files: 10, commits: 2, checks: 15, comments: 12 },
  'ten times': { files: 100, commits: 20, checks: 150, comments: 120 },
};
const RULES = [{ id: 'ci', checks: {} }, APPROVED, { id: 'threads', threads: {} }];
const LATENCY_MS = 50;
/** Long enough that requests which are sent together overlap, however busy the machine is. */
const COUNTING_LATENCY_MS = 1000;

async function changeOf(world, { files, commits, checks, comments }, random) {
  const word = () => random().toString(36).slice(2, 10);
  const source = () => Array.from({ length: 30 }, () => `export const ${word()} = '${word()}';\n`).join('');
  const paths = Array.from({ length: files }, () => `src/${word()}.ts`);
  const change = await world.open(Object.fromEntries(paths.map((path) => [path, source()])));
  for (let n = 1; n < commits; n++) await change.push({ [paths[n % files]]: source() });
  for (let n = 0; n < checks; n++) await change.check(`job-${word()}`, 'success');
  for (let n = 0; n < comments; n++) await change.comment('bob', source().slice(0, 300));
  await change.review('alice', 'approve');
  return change;
}

async function measure(world, change, bareMs) {
  const wire = await tap(world, { latency: COUNTING_LATENCY_MS });
  const args = ['check', wire.url(change.url)];
  try {
    await headlock(args, { env: wire.env });
    const { roundTrips, requests } = wire;
    const kb = requests.reduce((sum, { response }) => sum + response.body.length, 0) / 1024;
    const counts = { requests: requests.length, 'round trips': roundTrips, 'KB read': kb };
    wire.latency = LATENCY_MS;
    const distant = await timeHeadlock(args, { env: wire.env, runs: 3 });
    const { ms, mb } = await timeHeadlock(['check', change.url], { env: world.env, runs: 3 });
    return { ...counts, ms, 'x bare Node': ms / bareMs, [`ms, ${LATENCY_MS} ms away`]: distant.ms, 'peak MB': mb };
  } finally {
    await wire.stop();
  }
}

export default async function bench({ seed }) {
  const random = randomFrom(seed);
  const { ms: bareMs } = await timeBareNode();
  const forges = { 'GitLab stand-in': startGitLab, ...((await isInstalled('gitea')) && { Gitea: startGitea }) };
  const rows = [];
  for (const [name, start] of Object.entries(forges)) {
    const forge = await start();
    try {
      for (const [size, counts] of Object.entries(SIZES)) {
        const world = await worldWith(forge, RULES);
        const change = await changeOf(world, counts, random);
        rows.push({ 'check on': name, change: size, ...(await measure(world, change, bareMs)) });
      }
    } finally {
      await forge.stop();
    }
  }
  printTable(Object.entries(SIZES).map(([change, counts]) => ({ change, ...counts })));
  printTable(rows);
  if (!forges.Gitea) console.log('Gitea is not installed: source .ci/tools');
}
