import { afterAll, beforeAll } from 'vitest';
import { judge } from '../../src/index.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { tap } from '../worlds/tap.ts';

/** One stand-in for the file. */
export function useGitHub() {
  let forge;
  beforeAll(async () => {
    forge = await startGitHub();
  });
  afterAll(() => forge.stop());
  return () => forge;
}

/** Runs a job through a tap on the world, and adds the requests that it made to its result. */
export async function watching(world, job, mutate = (_wire) => {}) {
  const wire = await tap(world);
  mutate(wire);
  return { ...(await job(wire).finally(() => wire.stop())), requests: wire.requests };
}

export const judged = (world, change, mutate?) =>
  watching(world, (wire) => judge(wire.url(change.url), { env: wire.env }), mutate);
