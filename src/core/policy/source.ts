import type { Part } from '../evidence/part.ts';
import type { Sha } from '../evidence/sha.ts';

export const POLICY_PATH = '.headlock.yml';
/** Either is the policy. */
export const POLICY_PATHS = [POLICY_PATH, '.headlock.yaml'] as const;
/** The folders, other than the root, in which people put a policy by mistake. */
export const CONFIG_FOLDERS = ['.github', '.gitlab', '.gitea', '.forgejo', '.config'] as const;

/** Whether a file's name looks like an attempt at the policy's, such as `headlock.yml` or `.Headlock.json`. */
export function looksLikePolicy(path: string): boolean {
  return /(^|\/)\.?head[-_]?lock(\.(ya?ml|json)(\.txt)?)?$/i.test(path);
}

export function isPolicyPath(path: string): boolean {
  return POLICY_PATHS.some((each) => each === path);
}

/** The policy, or a near miss of it in a place where one is looked for. */
export function isPolicyOrNearMiss(path: string): boolean {
  const folder = (): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
  return looksLikePolicy(path) && ['', ...CONFIG_FOLDERS].includes(folder());
}

/** Everything that a policy is made from. It is stored with the evidence, so that a decision can be made again. */
export interface PolicySource {
  readonly origin: 'repository' | 'file' | 'built-in';
  readonly path: string;
  /** The tip of the default branch when it was read. Null for a local file. */
  readonly commit: Sha | null;
  readonly text: Part<string>;
  /** The text of each base policy and catalog, by the digest that pins it. */
  readonly pinned: Readonly<Record<string, Part<string>>>;
  /** Files that make the policy ambiguous: a copy with the other extension or, if there is no policy, misnamed ones. */
  readonly rivals?: readonly string[];
}

export const BUILT_IN_POLICY = `version: 1
rules:
  - id: ci
    checks: {}
  - id: reviewed
    any:
      - approvals: { count: 1 }
      - review: { by: any }
`;

/** A file at the tip of the default branch. Null text: it is proven absent. */
export interface DefaultBranchFile {
  readonly commit: Sha;
  readonly text: string | null;
}

/** The policy at the tip of the default branch. Null text: neither of POLICY_PATHS is there. */
export interface PolicyLookup extends DefaultBranchFile {
  /**
   * Each of POLICY_PATHS that exists; `text` is the first one's. Where neither does, each file in the root and in
   * CONFIG_FOLDERS that `looksLikePolicy`.
   */
  readonly found: readonly string[];
}

/** Only a file that is proven absent gives the built-in policy. An unreadable one is never "no file". */
export function repositorySource(file: Part<PolicyLookup>): PolicySource {
  if (!file.observed) return { origin: 'repository', commit: null, text: file, path: POLICY_PATH, pinned: {} };
  const { commit, text, found } = file.value;
  const path = found.find(isPolicyPath) ?? POLICY_PATH;
  const rivals = found.filter((each) => each !== path).toSorted();
  return {
    origin: text === null ? 'built-in' : 'repository',
    commit,
    text: { observed: true, value: text ?? BUILT_IN_POLICY },
    path,
    pinned: {},
    ...(rivals.length > 0 && { rivals }),
  };
}

export function fileSource(path: string, text: string): PolicySource {
  return { origin: 'file', path, commit: null, text: { observed: true, value: text }, pinned: {} };
}
