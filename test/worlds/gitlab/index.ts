// A stateful stand-in for a self-managed GitLab on loopback. It is built from GitLab's API documentation and source,
// and was never compared with a live GitLab.
import { createServer } from 'node:http';
import { listen } from '../loopback.ts';
import type { Forge } from '../world.ts';
import { createProject } from './repository.ts';
import { serve } from './server.ts';
import type { Site } from './state.ts';
import { worldOf } from './world.ts';

export type { GitLabChange } from './change.ts';
export type { GitLabWorld } from './world.ts';

export async function startGitLab() {
  const server = createServer(
    { keepAliveTimeout: 600_000 },
    (request, response) => void serve(site, request, response),
  );
  const { url, close } = await listen(server);
  const site: Site = {
    url,
    lastId: 1000,
    users: new Map(),
    tokens: new Map(),
    projects: new Map(),
    groups: new Map(),
    gaps: [],
  };

  return {
    url,
    site,
    /** Projects live in a subgroup, so that every test has a nested path. */
    world: async ({ path = `acme/platform/repo-${site.projects.size + 1}` } = {}) => worldOf(createProject(site, path)),
    async stop() {
      await close();
      if (site.gaps.length > 0) throw new Error(site.gaps.join('\n'));
    },
  } satisfies Forge & Record<string, unknown>;
}
