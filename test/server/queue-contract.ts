// What both queues must do. Two handles on one database stand for two processes.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { openStorage, prune } from '../../src/server/store/open.ts';
import { noteDelivery, wasDelivered } from '../../src/server/store/deliveries.ts';
import { laneOn } from '../../src/server/work/task.ts';
import { until } from './running.ts';

const site = { forge: 'github', baseUrl: 'http://127.0.0.1:1', repo: 'acme/app' };
const task = (number, repo = site.repo) => ({ kind: 'judge', site: { ...site, repo }, number });
const numbers = (leases) => leases.map((lease) => lease.task.number).toSorted((a, b) => a - b);
const JUDGE = laneOn(site.baseUrl, 'judge');
const HOUR = 3_600_000;

export function queueContract(newLedger) {
  async function openTwo(leaseMs = HOUR) {
    const env = { HEADLOCK_LEDGER: await newLedger() };
    const both = await Promise.all([1, 2].map(() => openStorage(env, () => {}, leaseMs)));
    onTestFinished(() => Promise.all(both.map((storage) => storage.close())));
    return [both[0].queue, both[1].queue, both[0].store];
  }
  const next = (queue) =>
    until('a task', async () => {
      await queue.renew([]);
      return (await queue.take(JUDGE, 10))[0];
    });

  test('tasks for one pull request fold into one, whatever the case of its repository', async () => {
    const [one, other] = await openTwo();
    await Promise.all([one.add(task(1)), other.add(task(1)), one.add(task(1, 'ACME/App')), one.add(task(2))]);
    expect(await one.backlog(JUDGE)).toBe(2);
    expect(await one.take(laneOn(site.baseUrl, 'merge'), 10)).toEqual([]);
    const leases = await other.take(JUDGE, 10);
    expect(numbers(leases)).toEqual([1, 2]);
    for (const lease of leases) await other.finish(lease);
    expect(await one.backlog(JUDGE)).toBe(0);
  });

  test('what arrives during a run waits for it, blocks no other pull request, and runs once', async () => {
    const [one, other] = await openTwo();
    await one.add(task(1));
    const running = await next(one);
    for (const number of [1, 1, 1, 2]) await other.add(task(number));
    expect((await next(other)).task.number).toBe(2);
    expect(await other.take(JUDGE, 10)).toEqual([]);
    await one.finish(running, { afterMs: HOUR, tries: 0 });
    const again = await next(other);
    expect(again.task).toEqual(task(1));
    await other.finish(again);
    expect(await one.backlog(JUDGE)).toBe(1);
  });

  test('a timer waits, an event brings it forward, and a later timer does not put it off', async () => {
    const [one] = await openTwo();
    await one.add(task(1));
    await one.finish(await next(one), { afterMs: HOUR, tries: 3 });
    expect([await one.take(JUDGE, 10), await one.backlog(JUDGE)]).toEqual([[], 0]);
    await one.add(task(1));
    await one.add(task(1), HOUR);
    expect((await next(one)).tries).toBe(3);
  });

  test('workers that race never hold the same pull request', async () => {
    const queues = (await openTwo()).slice(0, 2);
    const held = new Set();
    let runs = 0;
    async function work(queue) {
      while (runs < 40) {
        await queue.add(task(runs % 5));
        const leases = await queue.take(JUDGE, 2);
        for (const number of numbers(leases)) expect(held.size).toBeLessThan(held.add(number).size);
        await sleep(2);
        for (const lease of leases) {
          held.delete(lease.task.number);
          await queue.finish(lease);
          runs++;
        }
      }
    }
    await Promise.all([...queues, ...queues].map(work));
  });

  test("a dead worker's task is handed out again, and its late finish ends nothing", async () => {
    const [one, other] = await openTwo(1000);
    await one.add(task(1));
    const lapsed = await next(one);
    const taken = await next(other);
    expect([lapsed.isTakenOver, taken.isTakenOver]).toEqual([false, true]);
    await one.finish(lapsed);
    await other.finish(taken);
    expect((await next(other)).task).toEqual(task(1));
  });

  test('a lease that is renewed lasts', async () => {
    const [one, other] = await openTwo(3000);
    await one.add(task(1));
    const lease = await next(one);
    await sleep(3100);
    await one.renew([lease]);
    await other.renew([]);
    expect(await other.take(JUDGE, 10)).toEqual([]);
  });

  test("a worker never takes another host's task", async () => {
    const [one, other] = await openTwo();
    await one.add({ ...task(1), site: { ...site, forge: 'gitea', baseUrl: 'http://127.0.0.1:2' } });
    expect(await other.take(JUDGE, 10)).toEqual([]);
    expect(numbers(await one.take(laneOn('http://127.0.0.1:2', 'judge'), 10))).toEqual([1]);
  });

  test('a delivery is remembered for a week', async () => {
    const [, , store] = await openTwo();
    await noteDelivery(store, 'first');
    await prune(store, Date.now() + 6 * 24 * HOUR);
    expect(await wasDelivered(store, 'first')).toBe(true);
    await prune(store, Date.now() + 8 * 24 * HOUR);
    expect(await wasDelivered(store, 'first')).toBe(false);
  });
}
