import { afterAll, expect } from 'vitest';
import { pace } from '../../src/system/retry.ts';
import { removeScratch } from './cli.ts';

// Stand-ins lag by a count of reads, so nothing is gained by waiting for them. Real servers need the real pauses.
if (!expect.getState().testPath.includes('/test/real/')) pace.factor = 0.02;

afterAll(removeScratch);
