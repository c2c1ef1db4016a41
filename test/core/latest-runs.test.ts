// The model of docs/checks.md, against a plain version of it.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Check } from '../../src/core/evidence/check.ts';
import { latestRuns } from '../../src/core/rules/checks/latest-runs.ts';
import { minute, run } from '../support/evidence.ts';

const NAMES = ['build', 'test', 'lint'];
const EVENTS = ['push', 'pull_request'];
const FINDINGS = ['success', 'failure'];
const IDLE = ['skipped', 'cancelled'];

/** A finished run of the workflow. A job lists its attempts; a rerun is of all its jobs, and follows at once. */
const suiteOf = (results: string[]) =>
  fc.record({
    event: fc.constantFrom(...EVENTS),
    jobs: fc
      .integer({ min: 1, max: 2 })
      .chain((attempts) =>
        fc.dictionary(
          fc.constantFrom(...NAMES),
          fc.array(fc.constantFrom(...results), { minLength: attempts, maxLength: attempts }),
          { minKeys: 1, maxKeys: 3 },
        ),
      ),
  });
const anySuite = suiteOf([...FINDINGS, ...IDLE]);
const history = fc.array(anySuite, { minLength: 1, maxLength: 5 });

/** Each attempt's jobs start together, and end after the last attempt has started, so that none follows from another. */
const checksOf = (suites) =>
  suites.flatMap(({ event, jobs }, index) =>
    Object.entries<string[]>(jobs).flatMap(([name, results]) =>
      results.map((result, attempt) =>
        run(name, result === 'cancelled' ? 'failure' : result, {
          event,
          suite: String(index),
          detail: result,
          ...(result === 'cancelled' && { cancelled: true }),
          startedAt: minute(index * 3 + attempt),
          completedAt: minute(index * 3 + 2),
        }),
      ),
    ),
  );
const summaryOf = (checks) =>
  latestRuns(checks)
    .map(({ check }) => `${check.event} ${check.name} ${check.detail}`)
    .sort();
const counted = (suites) => summaryOf(checksOf(suites));

function reference(suites) {
  const resultOf = (event, name) => {
    const own = suites.filter((suite) => suite.event === event);
    const worked = own.filter(({ jobs }) =>
      Object.values(jobs)
        .flat()
        .some((result) => result !== 'skipped'),
    );
    const runs = worked.length > 0 ? worked : own;
    const finding = runs.flatMap(({ jobs }) => jobs[name] ?? []).findLast((result) => FINDINGS.includes(result));
    const newest = runs.at(-1)?.jobs[name]?.at(-1);
    if (finding === 'failure') return finding;
    const tried = (suite, job) => suite.jobs[job]?.findLast((result) => result !== 'skipped');
    const lastTry = runs.findLastIndex((suite) => tried(suite, name));
    const later = runs.slice(lastTry + 1);
    const isRepeated = () => NAMES.some((job) => tried(runs[lastTry], job) && later.some((suite) => tried(suite, job)));
    if (lastTry >= 0 && tried(runs[lastTry], name) === 'cancelled' && later.length > 0 && !isRepeated())
      return 'cancelled';
    return newest === 'skipped' ? (finding ?? newest) : newest;
  };
  return NAMES.flatMap((name) => {
    const results = EVENTS.map((event) => resultOf(event, name));
    const counts = (result) => result && !(IDLE.includes(result) && results.includes('success'));
    return results.flatMap((result, index) => (counts(result) ? `${EVENTS[index]} ${name} ${result}` : []));
  }).sort();
}

const holds = (property: fc.IProperty<any>) => fc.assert(property, { seed: 20270104, numRuns: 1000 });
const withOneAt = (suites, added, place) => suites.toSpliced(place % (suites.length + 1), 0, added);

test('the runs that count are those of the plain version, in whatever order they are listed', () =>
  holds(
    fc.property(history, (suites) => {
      expect(counted(suites)).toEqual(reference(suites));
      expect(summaryOf(checksOf(suites).toReversed())).toEqual(reference(suites));
    }),
  ));

test('no added run ends a failure, unless it passes that very job for the same event', () => {
  let tried = 0;
  holds(
    fc.property(history, anySuite, fc.nat(), (suites, added, place) => {
      const after = counted(withOneAt(suites, added, place));
      for (const red of counted(suites).filter((each) => each.endsWith('failure'))) {
        const [event, name] = red.split(' ');
        if (added.event === event && added.jobs[name]?.includes('success')) continue;
        tried++;
        expect(after).toContain(red);
      }
    }),
  );
  expect(tried).toBeGreaterThan(500);
});

test('a run that did nothing changes no result', () => {
  const results = (suites) => counted(suites).filter((each) => !each.endsWith('skipped'));
  holds(
    fc.property(history, suiteOf(['skipped']), fc.nat(), (suites, idle, place) => {
      expect(results(withOneAt(suites, idle, place))).toEqual(results(suites));
    }),
  );
});

test('a status that is pending and then skipped takes back nothing', () => {
  const status = (state, at) => run('test', state, { workflow: null, suite: null, startedAt: minute(at) });
  for (const state of FINDINGS)
    expect(latestRuns([status(state, 1), status('running', 2), status('skipped', 3)])).toMatchObject([
      { check: { state } },
    ]);
});

test.each([
  [{ detail: 'cancelled' }, { state: 'failure', cancelled: true }],
  [{ detail: 'canceled, with allow_failure' }, { cancelled: true }],
  [
    { name: '(whole run)', startedAt: null, detail: 'startup failure' },
    { state: 'failure', wholeSuite: true },
  ],
  [
    { name: '(whole run)', startedAt: null, detail: 'action required' },
    { state: 'running', awaitingApproval: true },
  ],
])('evidence of release 0.1 gains its flags as it is read: %j', (stored, flags) => {
  expect(Check.parse(run('test', 'failure', stored))).toMatchObject(flags);
});
