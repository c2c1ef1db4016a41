import { afterAll, expect, vi } from 'vitest';
import { pace } from '../../src/system/retry.ts';
import { hosting, removeScratch } from './cli.ts';

// oxlint-disable-next-line vitest/no-standalone-expect -- It reads the file's path, and asserts nothing.
const isReal = expect.getState().testPath.includes('/test/real/');
hosting.isOn = !isReal;
// Stand-ins lag by a count of reads, so nothing is gained by waiting for them. Real servers need the real pauses.
pace.factor = isReal ? 1 : 0.02;

// The next file runs in the same worker.
afterAll(() => {
  vi.useRealTimers().unstubAllEnvs().restoreAllMocks();
  removeScratch();
});
