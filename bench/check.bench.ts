import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { ROOT, scratchFile, scratchFolder } from '../test/support/cli.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { tap } from '../test/worlds/tap.ts';
import { isInstalled, median, printTable, randomFrom, timeBareNode, timeHeadlock, timeProgram } from './measure.ts';

const ROUND_TRIP_MS = 100;
const SIZES = { small: [1, 2], usual: [20, 20], 'ten times': [200, 200], largest: [3000, 1000] };

/** The policy on which the peers were measured. */
const POLICY = stringify({
  version: 1,
  rules: [
    { id: 'ci', checks: { require: ['test', 'lint'] } },
    { id: 'approved', approvals: { count: 1 } },
    { id: 'guarded', when: { paths: ['auth/**', '.github/**', '**/AGENTS.md'] }, approvals: { from: ['bob'] } },
  ],
});

async function stage(forge, [files, checks], random) {
  const world = await forge.world();
  await world.commit({ '.headlock.yml': POLICY });
  const word = () => random().toString(36).slice(2, 8);
  const change = await world.open(world.seed.files(files, `src/${word()}`));
  change.suite({ runs: { test: 'success', lint: 'success', ...world.seed.runs(checks - 2, 'success', word()) } });
  await change.review('alice', 'approve');
  return { world, change };
}

/** A few raw facts, with no policy or verdict. Only through a Unix socket does gh speak plain HTTP. */
async function timeGh(url, env) {
  if (!(await isInstalled('gh'))) return undefined;
  const { port, pathname } = new URL(url);
  const folder = scratchFolder();
  const socket = join(folder, 'socket');
  const relay = createServer((client) => pipeline(client, connect(Number(port), '127.0.0.1'), client, () => {}));
  await once(relay.listen(socket), 'listening');
  writeFileSync(join(folder, 'config.yml'), `version: "1"\nhttp_unix_socket: ${socket}\n`);
  const args = ['pr', 'view', `https://forge.invalid${pathname}`, '--json', 'headRefOid,files,mergeable'];
  const settings = {
    GH_CONFIG_DIR: folder,
    GH_ENTERPRISE_TOKEN: env.GH_ENTERPRISE_TOKEN,
    GH_NO_UPDATE_NOTIFIER: '1',
    DO_NOT_TRACK: '1',
  };
  return (await timeProgram('gh', args, { env: settings }).finally(() => relay.close())).ms;
}

async function timeCommand(forge, size, { world, change }, library, bare) {
  const wire = await tap(world, { latency: ROUND_TRIP_MS });
  const { env } = wire;
  const url = wire.url(change.url);
  const saved = scratchFile('evidence.json', '');
  forge.takeUsage();
  await timeHeadlock(['check', url], { env, runs: 1 });
  const { points } = forge.takeUsage();
  const [requests, roundTrips] = [wire.requests.length, wire.roundTrips];
  const command = await timeHeadlock(['check', url], { env, runs: size === 'largest' ? 3 : 15 });
  const start = performance.now();
  await library.check(url, { env });
  const libraryMs = performance.now() - start;
  await timeHeadlock(['check', url, '--save', saved], { env, runs: 1 });
  const replay = await timeHeadlock(['check', saved]);
  const gh = size === 'usual' ? await timeGh(url, env) : undefined;
  await wire.stop();
  return {
    change: `${size}: ${SIZES[size][0]} files, ${SIZES[size][1]} checks`,
    points,
    requests,
    'round trips': roundTrips,
    'command ms': command.ms,
    'over Node and the round trips, ms': command.ms - bare.ms - roundTrips * ROUND_TRIP_MS,
    MB: command.mb,
    '/ gh pr view': gh && command.ms / gh,
    'library ms': libraryMs,
    'replay / bare Node': replay.ms / bare.ms,
    saved,
  };
}

/** Each decision gets its own copy of the evidence, freshly parsed, so that nothing can be remembered. */
async function timeDecide(library, saved, copies) {
  const policy = await library.parsePolicy(POLICY);
  const text = JSON.stringify(JSON.parse(readFileSync(saved, 'utf8')).evidence);
  const rounds = Array.from({ length: 15 }, () => {
    const inputs = Array.from({ length: copies }, () => JSON.parse(text));
    const start = performance.now();
    for (const input of inputs)
      if (library.decide(policy, input, input.readAt).verdict !== 'allow') throw new Error('It was not allowed.');
    return ((performance.now() - start) * 1000) / copies;
  });
  return median(rounds);
}

async function timeOpa() {
  const folder = process.env.HEADLOCK_PEER_INPUTS ?? join(ROOT, '../shared/bench');
  if (!existsSync(folder) || !(await isInstalled('opa'))) return undefined;
  const args = ['bench', '--format', 'json', '-d', 'gate.rego', '-i', 'input.json', 'data.gate.allow'];
  const { T, N } = JSON.parse((await execa('opa', args, { cwd: folder })).stdout);
  return T / N / 1000;
}

export default async function bench({ seed }) {
  const library = await import(pathToFileURL(join(ROOT, 'dist/index.js')).href);
  const random = randomFrom(seed);
  const forge = await startGitHub();
  const bare = await timeBareNode();
  const rows = [];
  for (const size of Object.keys(SIZES))
    rows.push(await timeCommand(forge, size, await stage(forge, SIZES[size], random), library, bare));
  await forge.stop();
  console.log(`Bare Node starts in ${bare.ms.toFixed(0)} ms. A round trip takes ${ROUND_TRIP_MS} ms.\n`);
  printTable(rows.map(({ saved: _saved, ...row }) => row));

  const opa = await timeOpa();
  const decisions = [];
  for (const [index, { change, saved }] of rows.entries()) {
    const micros = await timeDecide(library, saved, [2000, 2000, 200, 20][index]);
    const peer = index === 1 && opa ? { 'OPA µs': opa, "times OPA's rate": opa / micros } : {};
    decisions.push({ change, 'decide µs': micros, ...peer });
  }
  printTable(decisions);
}
