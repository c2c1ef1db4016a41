import { afterAll, afterEach, beforeAll } from 'vitest';
import { check } from '../../src/index.ts';
import { worldWith } from '../support/judging.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { tap } from '../worlds/tap.ts';

export const CODE = { 'src/app.ts': 'export const app = 1;\n' };

/** Starts the stand-in for a test file. */
export function useGitLab() {
  let forge;
  const taps = [];
  beforeAll(async () => {
    forge = await startGitLab();
  });
  afterEach(() => Promise.all(taps.splice(0).map((each) => each.stop())));
  afterAll(() => forge?.stop());
  return {
    forge: () => forge,
    /** A world with the policy, and one open change. */
    opened: async (rules, { change: files = CODE, open = {}, ...rest } = {}) => {
      const world = await worldWith(forge, rules, rest);
      return { world, change: await world.open(files, open) };
    },
    /** A tap on the world, with a `check` that goes through it. */
    tapped: async (world, options?) => {
      const proxy = await tap(world, options);
      taps.push(proxy);
      return Object.assign(proxy, {
        check: (change, env = {}) => check(proxy.url(change.url), { env: { ...proxy.env, ...env } }),
      });
    },
  };
}
