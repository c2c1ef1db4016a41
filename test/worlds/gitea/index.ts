// The real Gitea, driven through its API and git.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Forge } from '../world.ts';
import { createCast } from './api.ts';
import { watchRechecks } from './rechecks.ts';
import { type Options, startServer } from './server.ts';
import { createRepository, worldOf } from './world.ts';

export type { GiteaWorld } from './world.ts';

export async function startGitea(options: Options = {}) {
  const { url, publicUrl, password, database, stop } = await startServer(options);
  const { api, tokens } = await createCast(url, password).catch(async (error) => {
    await stop();
    throw error;
  });
  const scratch = mkdtempSync(join(tmpdir(), 'headlock-clones-'));
  const server = { url, password, scratch, api, tokens, rechecks: watchRechecks(database, api) };
  let count = 0;

  return {
    url: publicUrl,
    /** Takes paths under /api/v1, and gives the answer's JSON. A refusal throws, with its `status`. */
    api,
    tokens,
    world: async ({ name = `repo-${++count}` } = {}) => worldOf(await createRepository(server, name)),
    async stop() {
      server.rechecks.close();
      await stop();
      rmSync(scratch, { recursive: true, force: true });
    },
  } satisfies Forge & Record<string, unknown>;
}
