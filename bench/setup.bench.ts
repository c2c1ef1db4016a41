// `policy init` and `doctor` on the GitHub stand-in, beside one `check` in the same repository.
import { policyText } from '../test/support/judging.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { tap } from '../test/worlds/tap.ts';
import { printTable, randomFrom, timeHeadlock } from './measure.ts';

const LATENCY_MS = 50;
const SIZES = [
  { size: 'small', merges: 1, checks: 1, workflows: 1 },
  { size: 'usual', merges: 100, checks: 20, workflows: 10 },
  { size: 'ten times', merges: 1000, checks: 200, workflows: 100 },
];

async function repositoryOf(forge, { merges, checks, workflows }, random) {
  const world = await forge.world();
  const workflow = 'on: [pull_request, merge_group]\njobs: { test: { steps: [{ run: npm test }] } }\n';
  const files = Array.from({ length: workflows }, (_, index) => [`.github/workflows/${index}.yml`, workflow]);
  await world.commit({ '.headlock.yml': policyText([{ id: 'ci', checks: {} }]), ...Object.fromEntries(files) });
  const runs = world.seed.runs(checks, 'success', `job-${Math.floor(random() * 1e6)}`);
  world.seed.merges(merges, () => ({ checks: runs }));
  const [change] = world.seed.changes(2, () => ({ checks: runs }));
  world.ruleset({ requiredChecks: ['headlock'], mergeQueue: true });
  return { world, change };
}

export default async function bench({ seed }) {
  const random = randomFrom(seed);
  const forge = await startGitHub();
  const rows = [];
  try {
    for (const shape of SIZES) {
      const { world, change } = await repositoryOf(forge, shape, random);
      const proxy = await tap(world, { latency: LATENCY_MS });
      const commands = {
        check: ['check', proxy.url(change.url)],
        'policy init': ['policy', 'init', proxy.url(world.repoUrl), '--out', '-'],
        doctor: ['doctor', proxy.url(world.repoUrl)],
      };
      let checkMs;
      for (const [command, args] of Object.entries(commands)) {
        const options = { env: proxy.env, exitCodes: command === 'doctor' ? [1] : [0] };
        proxy.clear();
        await timeHeadlock(args, { ...options, runs: 1 });
        const counts = { requests: proxy.requests.length, 'round trips': proxy.roundTrips };
        const { ms, mb } = await timeHeadlock(args, { ...options, runs: 3 });
        checkMs ??= ms;
        rows.push({ ...shape, command, ...counts, ms, '× check': ms / checkMs, 'peak MB': mb });
      }
      await proxy.stop();
    }
  } finally {
    await forge.stop();
  }
  console.log(`Each round trip takes ${LATENCY_MS} ms.\n`);
  printTable(rows);
}
