// On a real Gitea: races merges against pushes, then kills a merge at every step. The first fault ends it.
// Usage: source .ci/tools && npm run build && npx tsx bench/merge-soak.ts [races]
import { removeScratch } from '../test/support/cli.ts';
import { isMerge } from '../test/support/merging.ts';
import { startGitea } from '../test/worlds/gitea/index.ts';
import { crash, killAfter, killBefore, killDuring, ordealWorld, race } from '../test/writer/ordeals.ts';
import { printTable, randomFrom } from './measure.ts';

const races = Number(process.argv[2] ?? 200);
const seed = Number(process.env.BENCH_SEED ?? Math.floor(Math.random() * 2 ** 31));
const METHODS = ['merge', 'squash', 'rebase'];

async function raceBy(forge, method, lane) {
  const [world, random] = [await ordealWorld(forge, method), randomFrom(seed + lane)];
  const row = { method, races: 0, 'judged head merged': 0, 'not merged': 0 };
  for (let index = lane; index < races; index += METHODS.length) {
    const during = random() < 0.2 ? 'reading' : 'write';
    row[(await race(world, { during, leadMs: random() * 1200 - 400 })) ? 'judged head merged' : 'not merged']++;
    row.races++;
  }
  return row;
}

async function crashBy(forge, method, lane, steps) {
  const world = await ordealWorld(forge, method);
  const atEachRequest = Array.from({ length: steps }, (_, index) => [killBefore(index + 1), killAfter(index + 1)]);
  const aroundTheWrite = [killBefore(isMerge), killDuring(isMerge), killAfter(isMerge)];
  // The outcome and the receipt are stored just after the last answer.
  const whileRecording = [2, 5, 10, 15, 20, 30, 45, 60, 90].map((ms) => killAfter(steps, ms));
  const share = [...atEachRequest.flat(), ...whileRecording].filter((_, index) => index % METHODS.length === lane);
  const row = { method, runs: 0, killed: 0 };
  for (const arrange of [...share, ...aroundTheWrite]) {
    row.killed += Number((await crash(world, arrange)).wasKilled);
    row.runs++;
  }
  return row;
}

console.log(`BENCH_SEED=${seed}\n`);
const forge = await startGitea();
try {
  printTable(await Promise.all(METHODS.map((method, lane) => raceBy(forge, method, lane))));
  const { requests } = await crash(await ordealWorld(forge, 'merge'), () => {});
  printTable(await Promise.all(METHODS.map((method, lane) => crashBy(forge, method, lane, requests))));
  console.log(
    `A merge has ${requests} requests. No unjudged head landed, nothing landed twice, and every merge has a receipt.`,
  );
} finally {
  await forge.stop();
  removeScratch();
}
