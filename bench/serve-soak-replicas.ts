// Three replicas on a real PostgreSQL, against the GitHub stand-in at 100 ms a round trip. A third of the way in one
// replica is killed, and at two thirds PostgreSQL crashes. Only a start or a failing store causes a sweep.
// On Linux, after `source .ci/tools`:  npm run soak -- replicas [COUNT]
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { sha256 } from '../src/core/digest.ts';
import { checkEvent, gateStatuses, policy, pullEvent, repoIds, serve } from '../test/server/running.ts';
import { headlock, removeScratch } from '../test/support/cli.ts';
import { queryPostgres, startPostgres } from '../test/support/postgres.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { tap } from '../test/worlds/tap.ts';
import { printTable, randomFrom } from './measure.ts';

const CHANGES = Number(process.argv[3] ?? 500);
const [DELIVERIES_EACH, REPOSITORIES, SENDERS, MAX_MB] = [20, 10, 12, 300];
const PATIENCE_MS = 20 * 60_000;
const RULES = '{ id: ci, checks: { require: [test] } }, { id: seen, approvals: { count: 1 } }';
/** Each change ends in one of these, and only with its last delivery. */
const FATES = [
  { by: 'coder', before: 'failure', last: 'success', approved: true, ends: 'merged success' },
  { by: 'bob', before: 'failure', last: 'success', approved: true, ends: 'open success' },
  { by: 'coder', before: 'running', last: 'failure', approved: true, ends: 'open failure' },
  { by: 'coder', before: 'failure', last: 'success', approved: false, ends: 'open pending' },
];

const seed = Number(process.env.BENCH_SEED ?? Math.floor(Math.random() * 2 ** 31));
const random = randomFrom(seed);
const [postgres, github] = await Promise.all([startPostgres(), startGitHub()]);
const replicas = [];
const peakOf = ({ pid }) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

async function seedChanges() {
  const subjects = [];
  for (let count = 0; count < REPOSITORIES; count++) {
    const world = await github.world();
    await world.commit({ '.headlock.yml': policy('enforce', RULES, 'until: 2099-01-01, when: { authors: [coder] }') });
    await world.protect('main', { requiredChecks: ['headlock'] });
    const fateOf = (index) => FATES[(count + index) % FATES.length];
    const seedOf = (index) => ({
      by: fateOf(index).by,
      checks: { test: 'running' },
      approvers: fateOf(index).approved ? ['alice'] : [],
    });
    const changes = world.seed.changes(CHANGES / REPOSITORIES, seedOf);
    subjects.push(...changes.map((change, index) => ({ world, change, fate: fateOf(index), sent: 0 })));
  }
  return subjects;
}

/** A change's deliveries fall within a fifth of the run, so that some end near each fault. */
const scheduleOf = (subjects) =>
  subjects
    .flatMap((subject) => {
      const start = random();
      return Array.from({ length: DELIVERIES_EACH }, () => ({ subject, at: start + random() / 5 }));
    })
    .sort((a, b) => a.at - b.at);

async function soak() {
  const subjects = await seedChanges();
  const tapped = await tap(subjects[0].world, { latency: 100 });
  for (const { world } of subjects) repoIds.set(tapped.url(world.repoUrl), world.repo.id);
  const env = { ...tapped.writerEnv, HEADLOCK_LEDGER: await postgres.createDatabase() };
  replicas.push(...(await Promise.all([1, 2, 3].map(() => serve(env, ['--sweep', '1d'])))));
  const schedule = scheduleOf(subjects);
  const answered = [];
  const peaks = [];
  let [live, resent, restart] = [replicas, 0, Promise.resolve()];

  async function send({ subject }, index) {
    const { world, change, fate } = subject;
    if (index === Math.floor(schedule.length / 3)) {
      peaks.push(peakOf(replicas[0]));
      await replicas[0].stop('SIGKILL');
      live = replicas.slice(1);
    }
    if (index === Math.floor((schedule.length * 2) / 3)) restart = postgres.restart(() => sleep(2000));
    const left = DELIVERIES_EACH - ++subject.sent;
    await change.check('test', left === 0 ? fate.last : left % 2 ? fate.before : 'running');
    const event = left === DELIVERIES_EACH - 1 ? pullEvent(change) : checkEvent(change);
    const id = randomUUID();
    // What gets no answer is delivered again, as an operator would have the forge do.
    for (; ; resent++) {
      const replica = live[Math.floor(random() * live.length)];
      const answer = await replica.deliver(tapped.url(world.repoUrl), ...event, { id }).catch(() => null);
      if (answer?.status < 300) return answered.push(id);
      await sleep(250);
    }
  }

  const start = performance.now();
  await pLimit(SENDERS).map(schedule, send);
  const sending = (performance.now() - start) / 1000;
  await restart;
  // The backlog leaves out timers, such as a retry's.
  for (let quiet = 0; quiet < 10 && performance.now() - start < PATIENCE_MS; await sleep(500))
    quiet = (await live[0].metric('headlock_backlog')) === 0 ? quiet + 1 : 0;
  const settling = (performance.now() - start) / 1000 - 5;
  peaks.push(...live.map(peakOf));

  const wrong = [];
  for (const { change, fate } of subjects) {
    const found = `${await change.state()} ${(await gateStatuses(change)).at(-1)?.state}`;
    if (found !== fate.ends) wrong.push(`${change.url} is ${found}, not ${fate.ends}`);
  }
  const ask = async (query) => (await queryPostgres(env.HEADLOCK_LEDGER, query)).rows;
  const stored = new Set((await ask('select id from headlock_deliveries')).map(({ id }) => id));
  const merges = tapped.requests.filter(({ path }) => path.endsWith('/merge')).map(({ path }) => path);
  const faults = {
    'wrong statuses': wrong.length,
    'answered deliveries lost': answered.filter((id) => !stored.has(sha256(`github ${id}`))).length,
    'merges sent twice': merges.length - new Set(merges).size,
    'merges without one receipt': Math.abs(
      merges.length - (await ask("select seq from headlock_entries where kind = 'receipt'")).length,
    ),
    'broken chains': Number((await headlock(['ledger', 'verify'], { env })).exitCode !== 0),
    [`processes over ${MAX_MB} MB`]: peaks.filter((mb) => mb > MAX_MB).length,
  };
  console.log(`BENCH_SEED=${seed}\n`);
  printTable([
    {
      deliveries: answered.length,
      'sent again': resent,
      changes: subjects.length,
      merges: merges.length,
      'forge requests': tapped.requests.length,
      'seconds to settle': settling,
      'answered a second': answered.length / sending,
      'settled a second': answered.length / settling,
      'peak MB': peaks.map(Math.round).join(', '),
    },
  ]);
  printTable([faults]);
  await tapped.stop();
  assert(
    Object.values(faults).every((count) => count === 0),
    ['The soak failed.', ...wrong.slice(0, 10)].join('\n'),
  );
}

try {
  await soak();
} finally {
  await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
  await Promise.all([postgres.stop(), github.stop()]);
  removeScratch();
}
