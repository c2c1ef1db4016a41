// One server on SQLite, against the GitHub stand-in at 50 ms a round trip. Checks and reviews come and go while faults
// overlap them. It times every green status that the policy would not allow, and at the end asks `check` about each.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  checkEvent,
  gateStatuses,
  newLedger,
  policy,
  pullEvent,
  repoIds,
  serve,
  until,
} from '../test/server/running.ts';
import { headlock, removeScratch } from '../test/support/cli.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { renameRepo } from '../test/worlds/github-renames.ts';
import { respond, tap } from '../test/worlds/tap.ts';
import { printTable, randomFrom } from './measure.ts';

const SECONDS = Math.min(Number(process.argv[2] ?? 120), 1200);
const [REPOSITORIES, PULL_REQUESTS_EACH, EVENT_GAP_MS, MAX_FALSE_GREEN_MS] = [3, 5, 400, 5000];

const seed = Number(process.env.BENCH_SEED ?? Math.floor(Math.random() * 2 ** 31));
const github = await startGitHub();
const subjects = [];
for (let count = 0; count < REPOSITORIES; count++) {
  const world = await github.world();
  await world.commit({ '.headlock.yml': policy() });
  for (let index = 0; index < PULL_REQUESTS_EACH; index++) {
    const change = await world.open({ [`${index}.ts`]: '' });
    await change.check('test', 'success');
    subjects.push({ world, change, isPassing: true, isObjected: false, since: null });
  }
}
const worlds = [...new Set(subjects.map(({ world }) => world))];
const tapped = await tap(worlds[0], { latency: 50 });
const urlOf = ({ repo }) => tapped.url(repo.url);
for (const world of worlds) repoIds.set(urlOf(world), world.repo.id);
const env = { ...tapped.env, HEADLOCK_LEDGER: newLedger() };
const start = (args = []) => serve(env, ['--sweep', '20s', '--url', 'https://gate.example', ...args]);
let server = await start(worlds.map(urlOf));

const active = new Set();
/** Faults, events and the log, to explain a failure. */
const timeline = [];
const note = (what, at = Date.now()) => timeline.push({ at, what });
const noteLog = () =>
  server.log.forEach(({ time, msg, task, change }) => note(`  ${task ?? change ?? ''} ${msg}`, Date.parse(time)));
const counts = { events: 0, 'false greens': 0 };
const isAllowed = ({ isPassing, isObjected }) => isPassing && !isObjected;
const isGreen = async ({ change }) => (await gateStatuses(change)).at(-1)?.state === 'success';
const takesWrites = () => !active.has('outage') && !active.has('lost access');
const isGraphql = ({ path }) => path.endsWith('/graphql');
tapped.fail(() => active.has('outage'), '500');
tapped.fail(() => active.has('lost access'), respond(404, { message: 'Not Found' }));
tapped.fail((request) => active.has('GraphQL 502') && isGraphql(request), '502');
tapped.fail((request) => active.has('GraphQL hangs') && isGraphql(request), 'hang');

/** What finds no server is delivered again. A 503 is not. */
const deliver = (world, event) => until('a server', () => server.deliver(urlOf(world), ...event).catch(() => null));
const limitFiles = (size) => execFileSync('prlimit', ['--pid', String(server.pid), `--fsize=${size}:`]);

async function restart(signal) {
  active.add('down');
  await server.stop(signal);
  noteLog();
  server = await start();
  active.delete('down');
}

const lasting = (name) => async (random) => {
  active.add(name);
  await sleep(2000 + random() * 6000);
  active.delete(name);
};

async function rename(random) {
  const world = worlds[Math.floor(random() * worlds.length)];
  renameRepo(world.repo, `${random() < 0.5 ? 'acme' : 'other'}/name-${Math.floor(random() * 1e9)}`);
  repoIds.set(urlOf(world), world.repo.id);
  if (random() < 0.5) await deliver(world, ['repository', { action: 'renamed' }]);
}

async function fillDisk(random) {
  limitFiles(0);
  await lasting('full disk')(random);
  limitFiles('unlimited');
}

const FORGE_FAULTS = Object.fromEntries(
  ['GraphQL 502', 'GraphQL hangs', 'outage', 'lost access'].map((name) => [name, lasting(name)]),
);
const OWN_FAULTS = { 'full disk': fillDisk, restart: () => restart('SIGTERM'), 'kill -9': () => restart('SIGKILL') };
const endAt = Date.now() + SECONDS * 1000;

/** Each round has every fault once, in another order. */
async function inject(faults, random) {
  while (Date.now() < endAt) {
    const round = Object.entries(faults).map(([name, fault]) => ({ name, fault, rank: random() }));
    for (const { name, fault } of round.toSorted((a, b) => a.rank - b.rank)) {
      await sleep(3000 + random() * 5000);
      if (Date.now() >= endAt) return;
      counts[name] = (counts[name] ?? 0) + 1;
      note(`${name} begins`);
      await fault(random);
      note(`${name} ends`);
    }
  }
}

async function sendEvents(random) {
  while (Date.now() < endAt) {
    await sleep(random() * 2 * EVENT_GAP_MS);
    const subject = subjects[Math.floor(random() * subjects.length)];
    const { world, change } = subject;
    // What is held is put right next, so that there is always green to lose.
    const isCheck = isAllowed(subject) ? random() < 0.5 : !subject.isPassing;
    const fact = isCheck ? 'isPassing' : 'isObjected';
    subject[fact] = !subject[fact];
    if (isCheck) await change.check('test', subject.isPassing ? 'success' : 'failure');
    else await change.review('alice', subject.isObjected ? 'request-changes' : 'approve');
    await deliver(world, isCheck ? checkEvent(change) : pullEvent(change));
    note(`event on ${urlOf(world)} ${change.number}`);
    counts.events++;
  }
}

const longest = { ms: 0, during: '' };
/** A false green is timed while the forge takes writes and a server runs. */
async function watch() {
  for (const subject of subjects) {
    if (isAllowed(subject) || !takesWrites() || active.has('down') || !(await isGreen(subject))) subject.since = null;
    else if (subject.since === null) {
      Object.assign(subject, { since: Date.now(), during: [...active].join(', ') || 'no fault' });
      counts['false greens']++;
    } else if (Date.now() - subject.since > longest.ms)
      Object.assign(longest, { ms: Date.now() - subject.since, during: subject.during, since: subject.since, subject });
  }
}

const watching = setInterval(() => void watch(), 25);
try {
  // A generator for each, so that the seed fixes each sequence however they interleave.
  const [first, second, third, fourth] = [1, 2, 3, 4].map((offset) => randomFrom(seed * 7919 + offset * 104_729));
  await Promise.all([
    sendEvents(first),
    inject(FORGE_FAULTS, second),
    inject(OWN_FAULTS, third),
    inject({ rename }, fourth),
  ]);
  const isSettled = async (subject) => (await isGreen(subject)) === isAllowed(subject);
  await until('every status', async () => (await Promise.all(subjects.map(isSettled))).every(Boolean)).catch(() => {});
  const faults = { 'green that check refuses': 0, 'allowed but not green': 0 };
  for (const subject of subjects) {
    const { exitCode } = await headlock(['check', `${urlOf(subject.world)}/pull/${subject.change.number}`], { env });
    if ((await isGreen(subject)) !== (exitCode === 0))
      faults[exitCode === 0 ? 'allowed but not green' : 'green that check refuses']++;
  }
  faults['listed twice or not at all'] = Math.abs((await server.metric('headlock_open_changes')) - subjects.length);
  const writes = tapped.requests.filter(({ isWrite, spoiled }) => isWrite && !spoiled).length;
  console.log(`BENCH_SEED=${seed}\n`);
  printTable([{ seconds: SECONDS, ...counts, 'statuses written': writes }]);
  printTable([{ ...faults, 'longest false green, ms': longest.ms, 'which began during': longest.during }]);
  if (longest.ms > MAX_FALSE_GREEN_MS) {
    noteLog();
    console.log(`Around ${urlOf(longest.subject.world)} ${longest.subject.change.number}, in ms from its start:`);
    for (const { at, what } of timeline.toSorted((a, b) => a.at - b.at))
      if (at > longest.since - 15_000 && at < longest.since + longest.ms + 500) console.log(at - longest.since, what);
  }
  assert(Object.values(faults).every((count) => count === 0) && longest.ms <= MAX_FALSE_GREEN_MS, 'The soak failed.');
} finally {
  clearInterval(watching);
  await server.stop('SIGKILL');
  await tapped.stop();
  await github.stop();
  removeScratch();
}
