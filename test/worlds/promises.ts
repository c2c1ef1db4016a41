import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Forge } from './world.ts';

/** Tests that a forge's worlds do what world.ts says. Gives the running forge, for tests of its own. */
export function testWorldPromises<F extends Forge>(start: () => Promise<F>): () => F {
  let forge: F;
  beforeAll(async () => {
    forge = await start();
  });
  afterAll(() => forge?.stop());

  test('commits move branches, and a new branch leaves main alone', async () => {
    const world = await forge.world();
    const first = await world.commit({ 'a.txt': 'a\n' });
    const second = await world.commit({ 'b.txt': 'b\n' }, { branch: 'release/1' });
    expect([await world.tip('main'), await world.tip('release/1'), await world.tip('none')]).toEqual([
      first,
      second,
      null,
    ]);
  });

  test('a push moves the head, and leaves its statuses behind', async () => {
    const world = await forge.world();
    const change = await world.open({ 'a.txt': 'a\n' });
    await change.check('lint', 'failure', { by: 'bob' });
    await change.check('lint', 'success', { by: 'bob' });
    expect((await change.statuses()).map(({ context, state }) => `${context} ${state}`)).toEqual([
      'lint failure',
      'lint success',
    ]);
    const head = await change.push({ 'b.txt': 'b\n' }, { force: true });
    expect([change.head, await world.tip(change.branch), await change.statuses()]).toEqual([head, head, []]);
  });

  test.each(['merge', 'squash', 'rebase'] as const)('a %s lands past protection', async (method) => {
    const world = await forge.world();
    const change = await world.open({ 'a.txt': 'a\n' });
    await world.commit({ 'b.txt': 'b\n' });
    await world.protect('main', { requiredChecks: ['test'] });
    const landed = await change.merge({ method, by: 'alice' });
    expect([await world.tip('main'), await change.state()]).toEqual([landed, 'merged']);
  });

  test('a change from a fork has no branch here, and can be retargeted, merged or closed', async () => {
    const world = await forge.world();
    await world.commit({ 'r.txt': 'r\n' }, { branch: 'release' });
    const change = await world.open({ 'a.txt': 'a\n' }, { fork: true, by: 'stranger' });
    expect(await change.push({ 'b.txt': 'b\n' })).toBe(change.head);
    expect(await world.tip(change.branch)).toBeNull();
    await change.retarget('release');
    expect(await change.merge()).toBe(await world.tip('release'));
    const draft = await world.open({ 'c.txt': 'c\n' }, { draft: true });
    await draft.close();
    expect(await draft.state()).toBe('closed');
  });

  return () => forge;
}
