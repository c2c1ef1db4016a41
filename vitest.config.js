import { configDefaults, defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    // Most tests wait on a server or a child process, so even two cores keep three workers busy.
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'local',
          // Files share workers, so modules load, and GitHub's schema is built, once in each.
          isolate: false,
          // Without it, graphql checks each type test for a second copy of itself.
          env: { NODE_ENV: 'production' },
          setupFiles: 'test/support/setup.ts',
          include: ['test/**/*.test.ts'],
          exclude: [...configDefaults.exclude, 'test/real/**'],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'real',
          setupFiles: 'test/support/setup.ts',
          include: ['test/real/**/*.test.ts'],
          testTimeout: 180_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
