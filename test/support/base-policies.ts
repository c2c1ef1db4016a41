import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../src/core/digest.ts';
import { scratchFolder } from './cli.ts';

export const repoOf = (world) => new URL(world.repoUrl).pathname.slice(1);

/** Commits the files, and gives a pin for each in their order. */
export async function publish(world, files) {
  const commit = await world.commit(files);
  return Object.entries(files).map(([path, text]) => ({ repo: repoOf(world), path, commit, sha256: sha256(text) }));
}

/** Publishes a Gemara Policy and its catalog from a folder, and gives the entry that extends them. */
export async function publishGemara(world, folder, names = ['policy.yaml', 'catalog.yaml']) {
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
  const [policy, ...catalogs] = await publish(world, files);
  return { ...policy, catalogs };
}

/** A home of its own, so that the cache of pins starts cold and then stays. */
export const withCache = (env) => ({ ...env, HOME: scratchFolder() });
