import { csv, jsonLines } from '../test/scores/rows.ts';
import { worldWith } from '../test/support/judging.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { tap } from '../test/worlds/tap.ts';
import { printTable, randomFrom, timeHeadlock } from './measure.ts';

/** Every row has an id of its own, so that each must be remembered. */
function rowsOf(count, random) {
  return Array.from({ length: count }, (_, index) => ({
    id: `pr-${index}`,
    at: new Date(Date.now() - 60_000 - random() * 80 * 86_400_000).toISOString(),
    passed: random() < 0.98,
    labeller: random() < 0.1 ? 'human' : 'model',
  }));
}

async function measure(forge, scores, content, count) {
  const rule = { id: 'record', 'track-record': { scores, 'min-rate': 0.8 } };
  const world = await worldWith(forge, [rule], { files: { [scores]: content } });
  const { url } = await world.open({ 'src/app.ts': 'export {};\n' });
  const { ms, mb, stdout } = await timeHeadlock(['check', url], { env: world.env, runs: 3 });
  if (!stdout.includes(` of ${count} passed`)) throw new Error(stdout);
  const proxy = await tap(world);
  await timeHeadlock(['check', proxy.url(url)], { env: proxy.env, runs: 1 }).finally(() => proxy.stop());
  const requests = proxy.requests.length;
  return { file: scores, rows: count, 'file MB': content.length / 2 ** 20, requests, ms, 'peak MB': mb };
}

export default async ({ seed }) => {
  const forge = await startGitHub();
  const table = [];
  for (const count of [254, 100_000, 1_000_000]) {
    const rows = rowsOf(count, randomFrom(seed));
    table.push(await measure(forge, 'scores.jsonl', jsonLines(rows), count));
    table.push(await measure(forge, 'scores.csv', csv(rows), count));
  }
  await forge.stop();
  printTable(table);
};
