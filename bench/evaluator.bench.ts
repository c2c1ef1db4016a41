import { execFileSync } from 'node:child_process';
import { BUG, FIX, INERT, TEXTS, taskOf, withCode } from '../test/evaluator/task.ts';
import { worldWith } from '../test/support/judging.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { tap } from '../test/worlds/tap.ts';
import { printTable, randomFrom, timeHeadlock, timeProgram } from './measure.ts';

/** What a script would do for each candidate: clone, apply, run the probe and clean up. It has no static channel. */
const BY_HAND = `for patch in /dev/null "$2"/*.patch; do work=$(mktemp -d); git clone -q "$1" "$work"; cd "$work"
  git apply --allow-empty "$patch"; cp "$2/probe.cjs" .; node probe.cjs; cd /; rm -rf "$work"; done`;

function codeOf(lines, random) {
  const line = (_, n) => `exports.f${n} = (a) => a + '${random().toString(36)}'; // ${random()}\n`;
  return Array.from({ length: lines }, line).join('');
}

async function calibration(files, decoys, random) {
  const source = Object.fromEntries(
    Array.from({ length: files - 1 }, (_, n) => [`src/${n % 50}/${n}.cjs`, codeOf(30, random)]),
  );
  const candidates = Object.fromEntries(
    Array.from({ length: decoys }, (_, n) => [`inert-${n}`, withCode(`${INERT}// ${random()}\n`)]),
  );
  const { file, repo, folder } = taskOf(candidates, { source });
  execFileSync('git', ['gc', '--quiet'], { cwd: repo });
  const script = await timeProgram('sh', ['-c', BY_HAND, 'sh', repo, folder], { runs: 1 });
  const { ms, mb } = await timeHeadlock(['calibrate', file], { runs: 1 });
  return { files, candidates: decoys + 1, 'script ms': script.ms, 'calibrate ms': ms, ratio: ms / script.ms, MB: mb };
}

async function rule(forge, files, random) {
  const paths = Array.from({ length: files }, (_, n) => [`lib/${n}.cjs`, codeOf(300, random)]);
  const version = (last) => Object.fromEntries(paths.map(([path, code]) => [path, code + last]));
  const timed = async (requirement) => {
    const world = await worldWith(forge, [{ id: 'task', ...requirement }], { files: version(BUG) });
    const change = await world.open(version(FIX));
    const proxy = await tap(world, { latency: 20 });
    const { ms, mb } = await timeHeadlock(['check', proxy.url(change.url)], { env: proxy.env, runs: 1 });
    await proxy.stop();
    return { ms, mb, requests: proxy.requests.length, trips: proxy.roundTrips };
  };
  const [plain, { ms, mb, requests, trips }] = [await timed({ threads: {} }), await timed({ transition: TEXTS })];
  return {
    'changed files of 20 KB': files,
    requests,
    'round trips': trips,
    ms,
    'times a check without it': ms / plain.ms,
    MB: mb,
  };
}

export default async ({ seed }) => {
  const random = randomFrom(seed);
  const rows = [];
  for (const [files, decoys] of [
    [1, 1],
    [300, 4],
    [3000, 4],
    [300, 49],
  ])
    rows.push(await calibration(files, decoys, random));
  printTable(rows);

  const forge = await startGitHub();
  try {
    const checks = [];
    for (const files of [1, 10, 100]) checks.push(await rule(forge, files, random));
    printTable(checks);
  } finally {
    await forge.stop();
  }
};
