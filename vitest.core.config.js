// The tests of the pure code. They need no build, server or child process.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/core/*.test.ts'],
    isolate: false,
    maxWorkers: '100%',
    testTimeout: 60_000,
  },
});
