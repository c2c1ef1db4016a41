import type { Sha } from '../../core/evidence/sha.ts';
import {
  CONFIG_FOLDERS,
  looksLikePolicy,
  POLICY_PATH,
  POLICY_PATHS,
  type PolicyLookup,
} from '../../core/policy/source.ts';
import { early } from '../collecting.ts';
import type { GiteaApi } from './api.ts';
import { readContents, readTree, textOf, type TreeEntry } from './repository.ts';

export async function lookUpPolicy(api: GiteaApi, repo: string, commit: Sha): Promise<PolicyLookup> {
  // The usual name is requested at the same time as the tree, which saves a round trip.
  const usual = early(() => readContents(api, repo, POLICY_PATH, commit));
  const root = await readTree(api, repo, commit, false);
  const entries = POLICY_PATHS.flatMap((name) => root.filter(({ path }) => path === name));
  const [first] = entries;
  if (!first) return { commit, text: null, found: await findNearMisses(api, repo, root) };
  const file = await (first.path === POLICY_PATH ? usual() : readContents(api, repo, first.path, commit));
  return { commit, text: textOf(file, first, first.path, commit), found: entries.map(({ path }) => path) };
}

async function findNearMisses(api: GiteaApi, repo: string, root: readonly TreeEntry[]): Promise<string[]> {
  const folders = root.filter(({ type, path }) => type === 'tree' && CONFIG_FOLDERS.some((name) => name === path));
  const nested = await Promise.all(
    folders.map(async ({ path: folder, sha }) =>
      (await readTree(api, repo, sha, false)).map(({ path, type }) => ({ path: `${folder}/${path}`, type })),
    ),
  );
  return [...root, ...nested.flat()]
    .filter(({ type, path }) => type === 'blob' && looksLikePolicy(path))
    .map(({ path }) => path);
}
