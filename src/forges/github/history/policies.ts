// The policy at each commit of the default branch, read once for each version.
import * as z from 'zod';
import type { Sha } from '../../../core/evidence/sha.ts';
import { CONFIG_FOLDERS, looksLikePolicy, POLICY_PATHS, type PolicyLookup } from '../../../core/policy/source.ts';
import { observe } from '../../collecting.ts';
import { remembering } from '../../remembering.ts';
import { at, type GitHubApi } from '../api.ts';
import { COMMIT_POLICY, policyOn } from '../policy-file.ts';
import { repositoryQuery } from '../queries.ts';

/** The fields of a commit that tell one version of its policy from another. */
export const ROOT_ENTRIES = 'tree { entries { name oid } }';

const POLICY_QUERY = repositoryQuery('$sha: GitObjectID!', `object(oid: $sha) { ${COMMIT_POLICY} }`);
const Root = z.object({ entries: z.array(z.object({ name: z.string(), oid: z.string() })) });

interface Policies {
  /** Takes a commit's `tree`, from its ROOT_ENTRIES. */
  noteRoot(commit: string, tree: unknown): void;
  /** Takes a commit's COMMIT_POLICY, which came with another answer. */
  keep(commit: unknown): Promise<void>;
  lookUp(commit: Sha): Promise<PolicyLookup>;
}

export function openPolicies(api: GitHubApi): Policies {
  const versions = new Map<string, string>();
  const versionAt = (commit: string): string => versions.get(commit) ?? commit;
  const atHand = new Map<string, PolicyLookup>();
  const read = remembering(
    async (sha: Sha) =>
      atHand.get(versionAt(sha)) ??
      policyOn(at(await api.query(POLICY_QUERY, { ...api.repository, sha }), 'repository', 'object')),
    versionAt,
  );
  return {
    noteRoot(commit, tree) {
      const root = Root.safeParse(tree).data;
      if (root) versions.set(commit, versionOf(root));
    },
    async keep(commit) {
      const policy = await observe(async () => policyOn(commit));
      if (policy.observed) atHand.set(versionAt(policy.value.commit), policy.value);
    },
    lookUp: async (commit) => ({ ...(await read(commit)), commit }),
  };
}

/** The policy's own files, or else all that could be or hold a near miss. */
function versionOf({ entries }: z.infer<typeof Root>): string {
  const own = entries.filter(({ name }) => POLICY_PATHS.some((path) => path === name));
  const near = entries.filter(({ name }) => looksLikePolicy(name) || CONFIG_FOLDERS.some((path) => path === name));
  return JSON.stringify(own.length > 0 ? own : near);
}
