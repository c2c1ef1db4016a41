import { expect, test } from 'vitest';
import { CI, readyChange } from '../support/judging.ts';
import { changePolicy, GRANT, gist, grantingWorld, writerIn } from '../support/merging.ts';
import { useGitLab } from './support.ts';

const { forge, tapped } = useGitLab();
const BOARD = /^POST .*\/merge_trains\//;

async function ready(settings = {}) {
  const world = await grantingWorld(forge(), { grants: [{ ...GRANT, method: 'squash' }] });
  world.configure({ trains: true, pipelinesMustSucceed: true, ...settings });
  const change = await readyChange(world);
  const proxy = await tapped(world);
  const writer = writerIn(world, { wire: proxy });
  const writes = () => proxy.requests.filter(({ isWrite }) => isWrite);
  return {
    world,
    change,
    proxy,
    writes,
    merge: writer.merge,
    sweep: async (options?) => (await writer.sweep(options)).changes.map(gist),
  };
}

test('a green change boards the train and is never merged directly; its landing is recorded', async () => {
  const { world, change, writes, merge, sweep } = await ready();
  expect([gist(await merge(change)), await change.state()]).toEqual(['queued queued', 'open']);
  const [car] = world.train.build();
  car.job('test', 'running');
  expect(await sweep({ publish: true })).toEqual(['queued queued']);
  expect(car.pipeline.jobs).toHaveLength(1);
  car.job('test', 'success');
  expect([world.train.advance(), await sweep()]).toEqual([[1], ['merged merged']]);
  const landings = writes().filter(({ path }) => !path.includes('/statuses/'));
  expect(landings.map(({ method, path, body }) => [BOARD.test(`${method} ${path}`), JSON.parse(body)])).toEqual([
    [true, { sha: change.head, squash: true }],
  ]);
});

const FREEZE = { id: 'freeze', freeze: { zone: 'UTC', dates: [{ from: '2020-01-01', to: '2098-01-01' }] } };

test.each([
  ['an approval is withdrawn', ({ change }) => change.dismiss('alice')],
  ['changes are requested', ({ change }) => change.review('bob', 'request-changes')],
  ['a job of its head turns red', ({ change }) => change.check('test', 'failure')],
  ['a freeze begins', ({ world }) => changePolicy(world, { rules: [CI, FREEZE] })],
  ['the grant is taken back', ({ world }) => changePolicy(world, { grants: [] })],
])('it is taken off the train when %s', async (_name, mutate) => {
  const scene = await ready();
  await scene.sweep();
  expect(scene.world.train.numbers()).toEqual([1]);
  await mutate(scene);
  expect([await scene.sweep(), scene.world.train.numbers()]).toEqual([[expect.stringMatching(/^dequeued/)], []]);
});

test("with no ledger to go by, it takes off its own cars and leaves a person's", async () => {
  const { world, change, sweep } = await ready();
  await sweep();
  const theirs = await world.open({ 'other.ts': '1\n' });
  world.train.add(theirs);
  await change.dismiss('alice');
  await writerIn(world).sweep();
  expect(world.train.numbers()).toEqual([theirs.number]);
});

test('a change that the train dropped is not put back by a sweep, and the one behind it lands alone', async () => {
  const { world, sweep } = await ready();
  const docs = await readyChange(world, { 'docs/a.md': 'a\n' });
  expect(await sweep()).toEqual(['queued queued', 'queued queued']);
  const [front, back] = world.train.build();
  back.job('test', 'success');
  front.job('test', 'failed');
  expect([world.train.advance(), await sweep()]).toEqual([[], ['none queue-left', 'queued queued']]);
  world.train.build()[0].job('test', 'success');
  expect(world.train.advance()).toEqual([docs.number]);
});

test('a push just before boarding boards nothing', async () => {
  const { world, change, proxy, merge } = await ready();
  proxy.before(BOARD, () => change.push({ 'late.ts': '1\n' }));
  expect([(await merge(change)).action, world.train.numbers()]).toEqual(['none', []]);
});

test('a boarding with a lost answer is found by reading, and a fast-forward train takes a change that is behind', async () => {
  const { world, change, proxy, writes, merge } = await ready({ mergeMethod: 'ff' });
  await world.commit({ 'other.txt': '1\n' });
  proxy.fail(BOARD, '502');
  expect([gist(await merge(change)), writes().length]).toEqual(['queued queued', 1]);
});

test('a boarding that GitLab only schedules is called off', async () => {
  const { world, change, proxy, merge } = await ready();
  proxy.fail(BOARD, async (forward) => ({ ...(await forward()), status: 202 }));
  expect([gist(await merge(change)), world.train.numbers()]).toEqual(['none merge-refused', []]);
});

test('a removal that did not happen is reported', async () => {
  const { change, proxy, sweep } = await ready();
  await sweep();
  await change.dismiss('alice');
  proxy.fail(/cancel_merge/, '500');
  expect(await sweep()).toEqual(['none dequeue-failed']);
});
